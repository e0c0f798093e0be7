fn clamp_i32_i32(v: f32, min_: i32, max_: i32) -> f32 {
  return min(f32(max_), max(f32(min_), v));
}

fn main_f(contrast: f32, brightness: f32, p: f32) -> f32 {
  return clamp_i32_i32((p - 128.0) * contrast + 128.0 + brightness, 0, 255);
}
