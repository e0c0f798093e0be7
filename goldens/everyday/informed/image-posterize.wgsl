fn whole_power_f32(base: f32, exponent: f32) -> f32 {
  if !(exponent == trunc(exponent)) || abs(exponent) > 1024.0 {
    return _pow(base, exponent);
  }
  var product = 1.0;
  var square = base;
  for (var bits = u32(abs(exponent)); bits > 0u; bits >>= 1u) {
    if (bits & 1u) == 1u {
      product *= square;
    }
    if bits > 1u {
      square *= square;
    }
  }
  return select(product, 1.0 / product, exponent < 0.0);
}

fn snapped_quotient_f32(a: f32, b: f32) -> f32 {
  let quotient = a / b;
  let nearest = round(quotient);
  return select(quotient, nearest, nearest * b == a);
}

fn _pow_or_zero(x: f32, y: f32) -> f32 {
  return select(pow(x, y), 0.0, abs(x) < 1.1754944e-38 && y > 0.0);
}

fn _log1p(x: f32) -> f32 {
  let twice = x / (x * 0.5 + 1.0);
  let square = twice * twice * 0.25;
  let small = twice * (1.0 + square * (0.33333334 + square * (0.2 + square * (0.14285715 + square * (0.11111111 + square * (0.09090909 + square * 0.07692308))))));
  return select(log(x + 1.0), small, x >= -0.5 && x <= 1.0);
}

fn _pow(x: f32, y: f32) -> f32 {
  let whole = y == trunc(y);
  let base = select(x, abs(x), whole);
  let near_one = base > 0.5 && base < 2.0;
  var power = _pow_or_zero(base, y);
  if whole && abs(y) <= select(128.0, 16.0, near_one) {
    var product = 1.0;
    var square = base;
    for (var bits = u32(abs(y)); bits > 0u; bits >>= 1u) {
      product *= select(1.0, square, (bits & 1u) == 1u);
      square *= square;
    }
    power = select(product, select(power, 1.0 / product, product >= 1.1754944e-38 || base == 0.0), y < 0.0);
  } else if near_one && abs(y) > 16.0 {
    power = exp2(y * min(_log1p(base - 1.0) * 1.442695, 1.0));
  }
  let odd = whole && y * 0.5 > floor(y * 0.5);
  return select(power, bitcast<f32>(bitcast<u32>(power) | (bitcast<u32>(x) & 0x80000000u)), odd);
}
