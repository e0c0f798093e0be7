fn hop(table: array<i32, 4>, start: u32, jump: u32) -> i32 {
  var i = start;
  let first = table[i];
  i += jump;
  let second = table[i];
  return first + second;
}

fn redirect(table: array<i32, 4>, start: u32, other: u32) -> i32 {
  var i = start;
  if i >= 4u {
    return -1;
  }
  if table[i] > 25 {
    i = other;
  }
  return table[i];
}
