fn heading(dy: f32, dx: f32) -> f32 {
  return atan2(dy, dx);
}

fn slope(dy: f32, dx: f32) -> f32 {
  return atan(dy / dx);
}
