fn rgb565(r: u32, g: u32, b: u32) -> u32 {
  return (r << 11u) | (g << 5u) | b;
}

fn mixed(a: u32, b: u32, c: u32) -> vec4u {
  return vec4u(a | ((b & c) ^ a), (a + b) << 2u, (a >> 1u) & c, (a << 3u) >> 1u);
}

fn eitherOrBoth(a: u32, b: u32, c: u32) -> bool {
  return a < b || ((b << 1u) > c && c > a);
}
