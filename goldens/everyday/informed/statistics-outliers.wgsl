fn main_p(mean: f32, sd: f32, x: f32) -> bool {
  return abs(x - mean) > 2.0 * sd;
}
