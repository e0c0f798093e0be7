fn heading(dy: f32, dx: f32) -> f32 {
  return _atan2(dy, dx);
}

fn slope(dy: f32, dx: f32) -> f32 {
  return atan(dy / dx);
}

fn _atan2(y: f32, x: f32) -> f32 {
  let scale = select(1.0, 0.0625, max(abs(x), abs(y)) > 1e+37);
  let rise = abs(y) * scale;
  let run = x * scale;
  let level = select(0.0, 3.1415927, bitcast<u32>(x) >= 0x80000000u);
  let angle = select(select(abs(atan2(rise, run)), 1.5707964, run == 0.0), level, rise == 0.0);
  return bitcast<f32>(bitcast<u32>(angle) | (bitcast<u32>(y) & 0x80000000u));
}
