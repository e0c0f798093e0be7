const MOD: f32 = 1000000000.0;

fn low_bits_f32(x: f32) -> i32 {
  if abs(x) < 2147483600.0 {
    return i32(x);
  }
  let rest = x - 4294967300.0 * trunc(x * 2.3283064e-10);
  let bits = select(0, i32(u32(abs(rest))), abs(x) < 1e+25);
  return select(bits, 0 - bits, x < 0.0);
}

fn magnitude_i32(x: i32) -> u32 {
  return u32(abs(x));
}

fn product_remainder_i32_i32_i32(a: i32, b: i32, c: i32, m: i32) -> i32 {
  let x = magnitude_i32(a);
  let y = magnitude_i32(b);
  let z = magnitude_i32(c);
  let modulus = magnitude_i32(m);
  var negative = (a < 0) != (b < 0);
  let middle = (x >> 16u) * (y & 65535u) + (((x & 65535u) * (y & 65535u)) >> 16u);
  var high = (x >> 16u) * (y >> 16u) + (middle >> 16u) + (((middle & 65535u) + (x & 65535u) * (y >> 16u)) >> 16u);
  var low = x * y;
  if negative == (c < 0) {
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
