fn next(n: f32) -> f32 {
  return n + 1.0;
}

fn pick(xs: array<f32, 3>, k: f32) -> f32 {
  let k_1 = i32(k);
  return xs[k_1];
}
