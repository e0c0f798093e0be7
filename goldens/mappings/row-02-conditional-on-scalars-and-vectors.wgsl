fn scalar(hot: bool, p: f32, q: f32) -> f32 {
  return select(q, p, hot);
}

fn vector(level: i32, p: vec2f, q: vec2f) -> vec2f {
  return select(select(p + q, q, level > 0), p, level > 1);
}

fn guarded(xs: array<f32, 3>, i: i32) -> f32 {
  return select(-1.0, xs[i], i < 3);
}
