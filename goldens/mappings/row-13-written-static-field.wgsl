const Pool_stride: u32 = 10u;

var<private> Pool_used: u32 = 5u;

@group(0) @binding(0) var<storage, read_write> marks: array<u32>;

fn Pool_take(n: u32) -> u32 {
  Pool_used += n * Pool_stride;
  return Pool_used;
}

fn twice(n: u32) -> u32 {
  Pool_take(n);
  return Pool_take(1u);
}

@compute @workgroup_size(2)
fn main(@builtin(global_invocation_id) id: vec3u) {
  Pool_take(id.x);
  marks[id.x] = Pool_take(1u);
}
