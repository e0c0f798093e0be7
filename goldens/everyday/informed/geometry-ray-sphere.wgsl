struct Optional_array_f32_2 {
  value: array<f32, 2>,
  present: bool,
}

struct Optional_f32 {
  value: f32,
  present: bool,
}

fn roots_i32_i32(a: i32, b: i32, c: f32) -> Optional_array_f32_2 {
  let d = f32(b * b) - f32(4 * a) * c;
  if d < 0.0 {
    return Optional_array_f32_2();
  }
  return Optional_array_f32_2(array<f32, 2>((f32(-b) - sqrt(d)) / (2.0 * f32(a)), (f32(-b) + sqrt(d)) / (2.0 * f32(a))), true);
}

fn main(offset: f32, radius: f32) -> f32 {
  let hit = roots_i32_i32(1, -10, 25.0 + offset * offset - radius * radius);
  var _value: Optional_f32;
  if hit.present {
    _value = Optional_f32(hit.value[0], true);
  } else {
    _value = Optional_f32();
  }
  return select(-1.0, _value.value, _value.present);
}
