fn low_bits_f32(x: f32) -> i32 {
  if abs(x) < 2147483600.0 {
    return i32(x);
  }
  let rest = x - 4294967300.0 * trunc(x * 2.3283064e-10);
  let bits = select(0, i32(u32(abs(rest))), abs(x) < 1e+25);
  return select(bits, 0 - bits, x < 0.0);
}

fn unpack(c: f32) -> array<f32, 3> {
  return array<f32, 3>(f32((low_bits_f32(c) >> 11u) & 31), f32((low_bits_f32(c) >> 5u) & 63), f32(low_bits_f32(c) & 31));
}

fn main_mix(alpha: f32, a: f32, b: f32) -> f32 {
  return _round_half_up(a * (1.0 - alpha) + b * alpha);
}

fn pack(r: f32, g: f32, b: f32) -> i32 {
  return (low_bits_f32(r) << 11u) | (low_bits_f32(g) << 5u) | low_bits_f32(b);
}

fn _round_half_up(x: f32) -> f32 {
  return select(floor(x), ceil(x), x - floor(x) >= 0.5);
}
