fn lerp(a: f32, b: f32, t: f32) -> f32 {
  return a + (b - a) * t;
}
