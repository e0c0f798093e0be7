fn rounding(x: f32) -> array<f32, 7> {
  return array<f32, 7>(floor(x), ceil(x), trunc(x), _round_half_up(x), abs(x), sign(x), fract(x));
}

fn ranges(x: f32, lo: f32, hi: f32) -> array<f32, 5> {
  return array<f32, 5>(min(x, lo), max(x, hi), min(max(x, lo), hi), step(lo, x), _mix(lo, hi, 0.25));
}

fn remainders(x: f32, y: f32) -> array<f32, 2> {
  return array<f32, 2>(_rem(x, y), _mod(x, y));
}

fn smoothFunctions(x: f32) -> array<f32, 7> {
  return array<f32, 7>(sqrt(x), _sin(x), _cos(x), exp(x), _log2(x), _length_vec2(vec2f(x, 3.0)), pow(x, 1.5) * 3.1415927);
}

fn _round_half_up(x: f32) -> f32 {
  return select(floor(x), ceil(x), x - floor(x) >= 0.5);
}

fn _mix(a: f32, b: f32, t: f32) -> f32 {
  return a * (1.0 - t) + b * t;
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

fn _mod(x: f32, y: f32) -> f32 {
  let rest = _rem(x, y);
  return rest + select(0.0, y, rest * sign(y) < 0.0);
}

fn _turns(x: f32, doublings: u32) -> u32 {
  let digits = array<u32, 8>(0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u, 0x7f9458eau);
  let mantissa = (bitcast<u32>(x) & 8388607u) | 8388608u;
  let first = ((bitcast<u32>(x) >> 23u) & 255u) + doublings - 118u;
  let word = first >> 5u;
  let high = (digits[word] << (first & 31u)) | ((digits[word + 1u] >> 1u) >> (~first & 31u));
  let low = (digits[word + 1u] << (first & 31u)) | ((digits[word + 2u] >> 1u) >> (~first & 31u));
  let turns = mantissa * high + u32(f32(mantissa) * f32(low) * 2.3283064e-10);
  return select(turns, 0u - turns, x < 0.0);
}

fn _half_turn(x: f32) -> vec2f {
  let count = round(x * 0.31830987);
  var rest = min(x - count * 3.140625, 65536.0) - count * 0.0009676536;
  var parity = bitcast<u32>(count + 12582912.0);
  if abs(x) > 65536.0 {
    let turns = _turns(x, 0u);
    rest = f32(i32(turns << 1u)) * 7.3145906e-10;
    parity = (turns + 0x40000000u) >> 31u;
  }
  return vec2f(rest, bitcast<f32>((parity << 31u) | 0x3f800000u));
}

fn _sin(x: f32) -> f32 {
  let reduced = _half_turn(x);
  return sin(reduced.x) * reduced.y;
}

fn _cos(x: f32) -> f32 {
  let reduced = _half_turn(x);
  return cos(reduced.x) * reduced.y;
}

fn _log2(x: f32) -> f32 {
  let near = log2(x);
  return select(near, round(near), (bitcast<u32>(x) & 8388607u) == 0u);
}

fn _unit_vec2(v: vec2f) -> f32 {
  let largest = max(abs(v.x), abs(v.y));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _length_vec2(v: vec2f) -> f32 {
  let unit = _unit_vec2(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}
