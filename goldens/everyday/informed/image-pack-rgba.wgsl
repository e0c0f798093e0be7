struct Struct_a_r_g_b {
  a: f32,
  r: f32,
  g: f32,
  b: f32,
}

struct Struct_r_g_b_alpha_high {
  r: f32,
  g: f32,
  b: f32,
  alpha: f32,
  high: bool,
}

struct Struct_r_g_b {
  r: f32,
  g: f32,
  b: f32,
}

fn low_bits_f32(x: f32) -> i32 {
  if abs(x) < 2147483600.0 {
    return i32(x);
  }
  let rest = x - 4294967300.0 * trunc(x * 2.3283064e-10);
  let bits = select(0, i32(u32(abs(rest))), abs(x) < 1e+25);
  return select(bits, 0 - bits, x < 0.0);
}

fn pack_i32(r: f32, g: f32, b: f32, a: i32) -> u32 {
  return u32((a << 24u) | (low_bits_f32(r) << 16u) | (low_bits_f32(g) << 8u) | low_bits_f32(b));
}

fn unpack_i32(p: i32) -> Struct_a_r_g_b {
  return Struct_a_r_g_b(f32(u32(p) >> 24u), f32((p >> 16u) & 255), f32((p >> 8u) & 255), f32(p & 255));
}

fn main(r: f32, g: f32, b: f32) -> Struct_r_g_b_alpha_high {
  let _d = unpack_i32(i32(pack_i32(r, g, b, 255)) ^ 16777215);
  let a = _d.a;
  let rgb = Struct_r_g_b(_d.r, _d.g, _d.b);
  return Struct_r_g_b_alpha_high(rgb.r, rgb.g, rgb.b, a / 255.0, pack_i32(r, g, b, 255) > 0x80000000u);
}
