fn notNegative(x: i32, d: i32) -> vec2i {
  if d >= 0 {
    return vec2i(x / d, x % d);
  }
  return vec2i(-1, -1);
}

fn notZero(x: i32, d: i32) -> vec2i {
  if d != 0 {
    return vec2i(x / d, x % d);
  }
  return vec2i(-1, -1);
}

fn eitherGuard(x: u32, d: u32) -> vec2u {
  if d != 0u || x > 100u {
    return vec2u(x / d, x % d);
  }
  return vec2u(1u, 1u);
}

fn atMost32(x: u32, k: u32) -> vec2u {
  if k <= 32u {
    return vec2u(x << (k & 31u), x >> (k & 31u));
  }
  return vec2u(0u, 0u);
}

fn below32(x: i32, k: i32) -> i32 {
  if k < 32 {
    return x >> (u32(k) & 31u);
  }
  return 0;
}
