fn sum_f(a: f32, b: f32) -> f32 {
  return a + b;
}

fn main_f(mean: f32, v: f32) -> f32 {
  let _base = v - mean;
  return _base * _base;
}
