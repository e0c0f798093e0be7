fn onUnsigned(m: u32, k: i32) -> array<u32, 2> {
  return array<u32, 2>(m << (u32(k) & 31u), m >> (u32(k) & 31u));
}

fn onSigned(m: i32, k: i32) -> array<i32, 2> {
  return array<i32, 2>(m << (u32(k) & 31u), m >> (u32(k) & 31u));
}

fn compound(m: u32, k: i32) -> u32 {
  var bits = m;
  bits <<= u32(k) & 31u;
  bits >>= 4u;
  return bits;
}
