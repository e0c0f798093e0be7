const FNV_OFFSET: f32 = 2166136300.0;
const FNV_PRIME: f32 = 16777620.0;

fn low_bits_f32(x: f32) -> i32 {
  if abs(x) < 2147483600.0 {
    return i32(x);
  }
  let rest = x - 4294967300.0 * trunc(x * 2.3283064e-10);
  let bits = select(0, i32(u32(abs(rest))), abs(x) < 1e+25);
  return select(bits, 0 - bits, x < 0.0);
}
