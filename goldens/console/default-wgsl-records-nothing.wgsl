@group(0) @binding(0) var<storage, read_write> stock: array<i32>;

fn withdraw(shelf: u32, amount: i32) -> i32 {
  stock[shelf] = stock[shelf] - amount;
  return stock[shelf];
}

@compute @workgroup_size(2)
fn sell(@builtin(global_invocation_id) id: vec3u) {
  let result = withdraw(id.x, 1);
  let result_1 = withdraw(id.x, 10);
}
