fn is_nan_f32(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn is_finite_f32(x: f32) -> bool {
  return !is_nan_f32(x) && abs(x) < bitcast<f32>(_at_run_time(0x7f800000u));
}

fn _at_run_time(value: u32) -> u32 {
  return value;
}
