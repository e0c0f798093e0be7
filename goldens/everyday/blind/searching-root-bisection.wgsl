fn evaluate_f(x: f32, acc: f32, c: f32) -> f32 {
  return acc * x + c;
}
