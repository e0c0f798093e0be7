struct LatLon {
  lat: f32,
  lon: f32,
}

const EARTH_RADIUS_KM: f32 = 6371.0;

fn toRad(deg: f32) -> f32 {
  return deg * 3.1415927 / 180.0;
}

fn main(from_: LatLon, to: LatLon) -> f32 {
  let dLat = toRad(to.lat - from_.lat);
  let dLon = toRad(to.lon - from_.lon);
  let _base = _sin(dLat / 2.0);
  let _base_1 = _sin(dLon / 2.0);
  let a = _base * _base + _cos(toRad(from_.lat)) * _cos(toRad(to.lat)) * (_base_1 * _base_1);
  return 12742.0 * _atan2(sqrt(a), sqrt(1.0 - a));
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

fn _atan2(y: f32, x: f32) -> f32 {
  let scale = select(1.0, 0.0625, max(abs(x), abs(y)) > 1e+37);
  let rise = abs(y) * scale;
  let run = x * scale;
  let level = select(0.0, 3.1415927, bitcast<u32>(x) >= 0x80000000u);
  let angle = select(select(abs(atan2(rise, run)), 1.5707964, run == 0.0), level, rise == 0.0);
  return bitcast<f32>(bitcast<u32>(angle) | (bitcast<u32>(y) & 0x80000000u));
}
