struct Struct_points_stepX_stepY_midpointOnGrid {
  points: f32,
  stepX: f32,
  stepY: f32,
  midpointOnGrid: bool,
}

fn gcd(a: f32, b: f32) -> f32 {
  var a_1 = a;
  var b_1 = b;
  while abs(b_1) > 0.0 {
    let _d = b_1;
    let _d_1 = _rem(a_1, b_1);
    a_1 = _d;
    b_1 = _d_1;
  }
  return abs(a_1);
}

fn is_nan_f32(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn is_finite_f32(x: f32) -> bool {
  return !is_nan_f32(x) && abs(x) < bitcast<f32>(_at_run_time(0x7f800000u));
}

fn is_integer_f32(x: f32) -> bool {
  return is_finite_f32(x) && trunc(x) == x;
}

fn main(dx: f32, dy: f32) -> Struct_points_stepX_stepY_midpointOnGrid {
  let g = gcd(dx, dy);
  return Struct_points_stepX_stepY_midpointOnGrid(g + 1.0, dx / g, dy / g, is_integer_f32(g / 2.0));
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

fn _at_run_time(value: u32) -> u32 {
  return value;
}
