struct Optional_f32 {
  value: f32,
  present: bool,
}

fn positive(x: f32) -> Optional_f32 {
  if x > 0.0 {
    return Optional_f32(x, true);
  }
  return Optional_f32();
}

fn isUndefined(x: f32) -> bool {
  return !positive(x).present;
}

fn doubled(x: f32) -> f32 {
  let _value = positive(x);
  return array<f32, 1>(_value.value)[select(-2147483647, 0, _value.present)] * 2.0;
}
