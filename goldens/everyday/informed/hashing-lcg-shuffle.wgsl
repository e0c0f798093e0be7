fn low_bits_f32(x: f32) -> i32 {
  if abs(x) < 2147483600.0 {
    return i32(x);
  }
  let rest = x - 4294967300.0 * trunc(x * 2.3283064e-10);
  let bits = select(0, i32(u32(abs(rest))), abs(x) < 1e+25);
  return select(bits, 0 - bits, x < 0.0);
}

fn main_next(state: ptr<function, u32>) -> u32 {
  let _new = *state * 1664525u + 0x3c6ef35fu;
  *state = _new;
  return _new;
}
