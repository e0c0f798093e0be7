fn viaClosure_advance(i: ptr<function, u32>, jump: u32) {
  *i += jump;
}

fn viaClosure(table: array<i32, 4>, start: u32, jump: u32) -> i32 {
  var i = start;
  let first = table[i];
  viaClosure_advance(&i, jump);
  let second = table[i];
  return first + second;
}

fn viaCallback_action(i: ptr<function, u32>, jump: u32) {
  *i += jump;
}

fn once_viaCallback_action(i: ptr<function, u32>, jump: u32) {
  viaCallback_action(i, jump);
}

fn viaCallback(table: array<i32, 4>, start: u32, jump: u32) -> i32 {
  var i = start;
  if i < 4u {
    let first = table[i];
    once_viaCallback_action(&i, jump);
    return first + table[i];
  }
  return -1;
}
