fn magnitude_f32(x: f32) -> u32 {
  return u32(abs(x));
}

fn product_remainder_f32_f32_f32(a: f32, b: f32, c: f32, m: f32) -> i32 {
  let x = magnitude_f32(a);
  let y = magnitude_f32(b);
  let z = magnitude_f32(c);
  let modulus = magnitude_f32(m);
  var negative = (a < 0.0) != (b < 0.0);
  let middle = (x >> 16u) * (y & 65535u) + (((x & 65535u) * (y & 65535u)) >> 16u);
  var high = (x >> 16u) * (y >> 16u) + (middle >> 16u) + (((middle & 65535u) + (x & 65535u) * (y >> 16u)) >> 16u);
  var low = x * y;
  if negative == (c < 0.0) {
    low += z;
    high += u32(low < z);
  } else if high == 0u && low < z {
    low = z - low;
    negative = !negative;
  } else {
    high -= u32(low < z);
    low -= z;
  }
  var rest = select(high, low, high == 0u) % modulus;
  if high != 0u {
    for (var bit = 0u; bit < 32u; bit++) {
      let carries = rest >= 0x80000000u;
      rest = (rest << 1u) | ((low >> ((31u - bit) & 31u)) & 1u);
      if carries || rest >= modulus {
        rest -= modulus;
      }
    }
  }
  return select(i32(rest), 0 - i32(rest), negative);
}

fn float_product_remainder_f32_f32(a: f32, b: f32, c: f32, m: f32) -> f32 {
  let all_ = vec4f(a, b, c, m);
  let whole = !any(!(trunc(all_) == all_)) && !any(abs(all_) > vec4f(4294967000.0)) && !(m == 0.0);
  let product = a * b;
  if whole && abs(product) + abs(c) >= 16777216.0 && abs(m) <= 2147483600.0 {
    return f32(product_remainder_f32_f32_f32(a, b, c, m));
  }
  return _rem(product + c, m);
}

fn main(base: f32, exp_: f32, mod_: f32) -> f32 {
  var base_1 = base;
  var exp_1 = i32(exp_);
  var result = 1.0;
  base_1 = _rem(base_1, mod_);
  while exp_1 > 0 {
    if (exp_1 & 1) != 0 {
      result = float_product_remainder_f32_f32(result, base_1, 0.0, mod_);
    }
    base_1 = float_product_remainder_f32_f32(base_1, base_1, 0.0, mod_);
    exp_1 >>= 1u;
  }
  return result;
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
