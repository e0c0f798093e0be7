fn orElse(table: array<i32, 4>, i: u32) -> i32 {
  return select(-1, table[i], i < 4u);
}

fn maybeTwice(table: array<i32, 4>, i: u32, wanted: i32) -> i32 {
  let first = select(0, table[i], wanted > 0);
  let second = table[i];
  return first + second;
}
