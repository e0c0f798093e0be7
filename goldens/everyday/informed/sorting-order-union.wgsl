fn before(a: f32, b: f32, order: i32) -> bool {
  return select(a > b, (a < b), order == 0);
}
