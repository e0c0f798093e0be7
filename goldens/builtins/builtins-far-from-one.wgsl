fn saturated(x: f32) -> f32 {
  return _tanh(x);
}

fn power(x: f32, n: f32) -> f32 {
  return _pow(x, n);
}

fn small(x: f32) -> vec2f {
  return vec2f(_expm1(x), _log1p(x)) * 100000000.0;
}

fn logarithm(x: f32) -> f32 {
  return log(x);
}

fn _tanh(x: f32) -> f32 {
  let square = -x * x;
  let small = x * (1.0 + square * (-0.11111111 + square * 0.0010582011)) / (1.0 + square * (-0.44444445 + square * 0.015873017));
  let decay = exp(abs(x) * -2.0);
  let large = select((1.0 - decay) / (decay + 1.0), 1.0, abs(x) > 10.0);
  return select(sign(x) * large, small, abs(x) < 1.0);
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

fn _expm1(x: f32) -> f32 {
  let small = x * (1.0 + x * (0.5 + x * (0.16666667 + x * (0.041666668 + x * (0.008333334 + x * (0.0013888889 + x * (0.0001984127 + x * 0.000024801588)))))));
  return select(exp(x) - 1.0, small, abs(x) < 0.5);
}
