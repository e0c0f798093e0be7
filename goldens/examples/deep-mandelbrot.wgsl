struct df64_vec2 {
  hi: vec2f,
  lo: vec2f,
}

const WIDTH = vec2f(2e-7, -2.3372195e-15);
const CENTRE = df64_vec2(vec2f(-0.10109636, 0.9562865), vec2f(-1.9700859e-9, 2.0845608e-8));
const STEPS: f32 = 160.0;

override frame: f32 = 256.0;

@group(0) @binding(0) var _fp64: texture_2d<f32>;

fn df64_keep(x: f32, guard: u32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) ^ guard);
}

fn df64_sum(a: f32, b: f32, guard: u32) -> vec2f {
  let sum = df64_keep(a + b, guard);
  let fromB = df64_keep(sum - a, guard);
  let fromA = df64_keep(sum - fromB, guard);
  return vec2f(sum, df64_keep(df64_keep(a - fromA, guard) + df64_keep(b - fromB, guard), guard));
}

fn df64_finite(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) < 0x7f800000u;
}

fn df64_join(large: f32, small: f32, guard: u32) -> vec2f {
  let kept = df64_keep(select(0.0, small, df64_finite(large)), guard);
  let sum = df64_keep(large + kept, guard);
  let rest = df64_keep(kept - df64_keep(sum - large, guard), guard);
  return vec2f(select(sum, large, kept == 0.0), select(0.0, rest, df64_finite(sum)));
}

fn df64_add(a: vec2f, b: vec2f, guard: u32) -> vec2f {
  let high = df64_sum(a.x, b.x, guard);
  let low = df64_sum(a.y, b.y, guard);
  let near = df64_join(high.x, high.y + low.x, guard);
  return df64_join(near.x, near.y + low.y, guard);
}

fn df64_subtract(a: vec2f, b: vec2f, guard: u32) -> vec2f {
  return df64_add(a, -b, guard);
}

fn df64_product(a: f32, b: f32, guard: u32) -> vec2f {
  let aHigh = bitcast<f32>(bitcast<u32>(a) & (0xfffff000u ^ guard));
  let bHigh = bitcast<f32>(bitcast<u32>(b) & (0xfffff000u ^ guard));
  let aLow = df64_keep(a - aHigh, guard);
  let bLow = df64_keep(b - bHigh, guard);
  let product = df64_keep(a * b, guard);
  var rest = df64_keep(aHigh * bHigh - product, guard);
  rest = df64_keep(rest + aHigh * bLow, guard);
  rest = df64_keep(rest + aLow * bHigh, guard);
  return vec2f(product, df64_keep(rest + aLow * bLow, guard));
}

fn df64_multiply(a: vec2f, b: vec2f, guard: u32) -> vec2f {
  let high = df64_product(a.x, b.x, guard);
  return df64_join(high.x, high.y + df64_keep(a.x * b.y + a.y * b.x, guard), guard);
}

fn df64_to_f32(a: vec2f) -> f32 {
  return a.x;
}

fn df64_from_f32(x: f32) -> vec2f {
  return vec2f(x, 0.0);
}

fn df64_x_vec2f64(a: df64_vec2) -> vec2f {
  return vec2f(a.hi.x, a.lo.x);
}

fn df64_y_vec2f64(a: df64_vec2) -> vec2f {
  return vec2f(a.hi.y, a.lo.y);
}

fn df64_multiply_vec2f64_f64(a: df64_vec2, b: vec2f, guard: u32) -> df64_vec2 {
  let x = df64_multiply(vec2f(a.hi.x, a.lo.x), b, guard);
  let y = df64_multiply(vec2f(a.hi.y, a.lo.y), b, guard);
  return df64_vec2(vec2f(x.x, y.x), vec2f(x.y, y.y));
}

fn df64_vec2f64_from_vec2(a: vec2f) -> df64_vec2 {
  let x = df64_from_f32(a.x);
  let y = df64_from_f32(a.y);
  return df64_vec2(vec2f(x.x, y.x), vec2f(x.y, y.y));
}

fn df64_add_vec2f64(a: df64_vec2, b: df64_vec2, guard: u32) -> df64_vec2 {
  let x = df64_add(vec2f(a.hi.x, a.lo.x), vec2f(b.hi.x, b.lo.x), guard);
  let y = df64_add(vec2f(a.hi.y, a.lo.y), vec2f(b.hi.y, b.lo.y), guard);
  return df64_vec2(vec2f(x.x, y.x), vec2f(x.y, y.y));
}

fn df64_guard() -> u32 {
  return bitcast<u32>(textureLoad(_fp64, vec2i(0, 0), 0).x) >> 31u;
}

fn escapeTime(c: df64_vec2) -> f32 {
  let guard = df64_guard();
  var x = vec2f(0.0, 0.0);
  var y = vec2f(0.0, 0.0);
  for (var step_ = 0; step_ < 160; step_++) {
    let _d = df64_add(df64_subtract(df64_multiply(x, x, guard), df64_multiply(y, y, guard), guard), df64_x_vec2f64(c), guard);
    let _d_1 = df64_add(df64_multiply(df64_multiply(vec2f(2.0, 0.0), x, guard), y, guard), df64_y_vec2f64(c), guard);
    x = _d;
    y = _d_1;
    let _base = df64_to_f32(x);
    let _base_1 = df64_to_f32(y);
    let squared = _base * _base + _base_1 * _base_1;
    if squared > 256.0 {
      return f32(step_) - _log2(_log2(squared));
    }
  }
  return STEPS;
}

@fragment
fn fs(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let guard = df64_guard();
  let offset = df64_multiply_vec2f64_f64(df64_vec2f64_from_vec2(position.xy / frame - 0.5), WIDTH, guard);
  let time = escapeTime(df64_add_vec2f64(CENTRE, offset, guard));
  return vec4f(0.5 + 0.5 * _cos_vec3(vec3f(0.0, 0.6, 1.0) + 0.22 * time), 1.0);
}

fn _log2(x: f32) -> f32 {
  let near = log2(x);
  return select(near, round(near), (bitcast<u32>(x) & 8388607u) == 0u);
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

fn _cos(x: f32) -> f32 {
  let reduced = _half_turn(x);
  return cos(reduced.x) * reduced.y;
}

fn _cos_vec3(x: vec3f) -> vec3f {
  return vec3f(_cos(x.x), _cos(x.y), _cos(x.z));
}
