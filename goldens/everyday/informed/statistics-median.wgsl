fn main_compare(a: f32, b: f32) -> f32 {
  return a - b;
}
