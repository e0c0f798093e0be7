fn is_nan_f32(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn main_feed(span: f32, level: ptr<function, f32>, x: f32, alpha: f32) -> f32 {
  *level = select(*level + alpha * (x - *level), x, is_nan_f32(*level));
  return *level;
}
