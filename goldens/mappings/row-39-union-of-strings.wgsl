fn other(edge: i32) -> i32 {
  return array<i32, 2>(1, 0)[select(1, 0, edge == 0)];
}
