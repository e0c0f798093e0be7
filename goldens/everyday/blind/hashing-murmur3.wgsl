fn low_bits_f32(x: f32) -> i32 {
  if abs(x) < 2147483600.0 {
    return i32(x);
  }
  let rest = x - 4294967300.0 * trunc(x * 2.3283064e-10);
  let bits = select(0, i32(u32(abs(rest))), abs(x) < 1e+25);
  return select(bits, 0 - bits, x < 0.0);
}

fn rotl_i32_i32(x: i32, r: i32) -> i32 {
  return (x << (u32(r) & 31u)) | i32(u32(x) >> (u32(32 - r) & 31u));
}

fn fmix_i32(h: i32) -> u32 {
  var h_1 = h;
  h_1 ^= i32(u32(h_1) >> 16u);
  h_1 = h_1 * -2048144789;
  h_1 ^= i32(u32(h_1) >> 13u);
  h_1 = h_1 * -1028477387;
  return u32(h_1 ^ i32(u32(h_1) >> 16u));
}
