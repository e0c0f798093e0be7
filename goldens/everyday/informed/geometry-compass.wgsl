struct Optional_array_f32_2 {
  value: array<f32, 2>,
  present: bool,
}

const STEPS = array<array<f32, 2>, 8>(array<f32, 2>(0.0, 1.0), array<f32, 2>(1.0, 1.0), array<f32, 2>(1.0, 0.0), array<f32, 2>(1.0, -1.0), array<f32, 2>(0.0, -1.0), array<f32, 2>(-1.0, -1.0), array<f32, 2>(-1.0, 0.0), array<f32, 2>(-1.0, 1.0));

fn snapped_quotient_f32(a: f32, b: f32) -> f32 {
  let quotient = a / b;
  let nearest = round(quotient);
  return select(quotient, nearest, nearest * b == a);
}

fn low_bits_f32(x: f32) -> i32 {
  if abs(x) < 2147483600.0 {
    return i32(x);
  }
  let rest = x - 4294967300.0 * trunc(x * 2.3283064e-10);
  let bits = select(0, i32(u32(abs(rest))), abs(x) < 1e+25);
  return select(bits, 0 - bits, x < 0.0);
}

fn main(degrees_: f32) -> array<f32, 4> {
  let sector = low_bits_f32(_round_half_up(snapped_quotient_f32(degrees_, 45.0)));
  let _value = sector % 8;
  let _d = u32(select(_value, _value + 8, _value < 0));
  var chosen: Optional_array_f32_2;
  if _d < 8u {
    chosen = Optional_array_f32_2(STEPS[_d], true);
  } else {
    chosen = Optional_array_f32_2();
  }
  let _value_1 = chosen.value;
  return array<f32, 4>(f32(sector), f32(sector & 7), _value_1[0], _value_1[1]);
}

fn _round_half_up(x: f32) -> f32 {
  return select(floor(x), ceil(x), x - floor(x) >= 0.5);
}
