struct Struct_x_y {
  x: f32,
  y: f32,
}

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

fn hashCell(ix: f32, iy: f32) -> u32 {
  return u32((low_bits_f32(ix) * 73856093) ^ (low_bits_f32(iy) * 19349663));
}

fn magnitude_u32(x: u32) -> u32 {
  return abs(x);
}

fn magnitude_f32(x: f32) -> u32 {
  return u32(abs(x));
}

fn hash_remainder_u32(hash: u32, m: f32) -> f32 {
  if !(m == trunc(m)) || m == 0.0 || abs(m) > 4294967000.0 {
    return _rem(f32(hash), m);
  }
  return sign(f32(hash)) * f32(magnitude_u32(hash) % magnitude_f32(m));
}

fn main_f(cellSize: f32, buckets: f32, argument0: Struct_x_y) -> f32 {
  let x = argument0.x;
  let y = argument0.y;
  return hash_remainder_u32(hashCell(floor(snapped_quotient_f32(x, cellSize)), floor(snapped_quotient_f32(y, cellSize))), buckets);
}

fn _ldexp(x: f32, exponent: i32) -> f32 {
  let bits = bitcast<u32>(x);
  let old = i32((bits >> 23u) & 255u);
  let sum = old + clamp(exponent, -255, 255);
  let size = select(0u, select(0x7f800000u, (u32(sum) << 23u) | (bits & 8388607u), sum < 255), sum > 0);
  return select(x, bitcast<f32>(size | (bits & 0x80000000u)), old > 0 && old < 255);
}

fn _rem(x: f32, y: f32) -> f32 {
  let top = bitcast<u32>(x) & 0x7fffffffu;
  let bottom = bitcast<u32>(y) & 0x7fffffffu;
  let divisor = i32((bottom & 8388607u) | 8388608u);
  var rest = i32((top & 8388607u) | 8388608u);
  for (var places = i32(top >> 23u) - i32(bottom >> 23u) + 1; places > 0; places -= 20) {
    let shift = u32(min(places - 1, 20));
    rest = (rest << (shift & 31u)) - i32(round(f32(rest) * f32(1 << (shift & 31u)) / f32(divisor))) * divisor;
  }
  let size = _ldexp(f32(select(rest, rest + divisor, rest < 0)), i32(bottom >> 23u) - 150);
  let defined = top < 0x7f800000u && (bottom >= 8388608u && bottom <= 0x7f800000u);
  return select(bitcast<f32>(top | 0x7fc00000u), select(bitcast<f32>(bitcast<u32>(size) | (bitcast<u32>(x) & 0x80000000u)), x, top < bottom), defined);
}
