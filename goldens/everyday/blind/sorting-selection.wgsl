fn main_before(descending: bool, a: f32, b: f32) -> bool {
  return select((a < b), a > b, descending);
}
