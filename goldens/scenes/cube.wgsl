struct Vertex {
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) uv: vec2f,
}

struct Surface {
  @builtin(position) clip: vec4f,
  @location(0) normal: vec3f,
  @location(1) uv: vec2f,
}

const NEAR: f32 = 0.5;
const FAR: f32 = 20.0;

@group(0) @binding(0) var<uniform> time: f32;
@group(0) @binding(1) var skin: texture_2d<f32>;
@group(0) @binding(2) var soft: sampler;

fn turned(point: vec3f) -> vec3f {
  let yaw = 0.6 + time;
  let spun = vec3f(point.x * _cos(yaw) + point.z * _sin(yaw), point.y, point.z * _cos(yaw) - point.x * _sin(yaw));
  return vec3f(spun.x, spun.y * 0.87758255 - spun.z * 0.47942555, spun.y * 0.47942555 + spun.z * 0.87758255);
}

@vertex
fn place(vertex: Vertex) -> Surface {
  let seen = turned(vertex.position);
  let away = 4.0 - seen.z;
  return Surface(vec4f(seen.xy * 2.0, (away - NEAR) * FAR / 19.5, away), turned(vertex.normal), vertex.uv);
}

@fragment
fn paint(surface: Surface) -> @location(0) vec4f {
  let light = max(dot(_normalize_vec3(surface.normal), vec3f(0.4472136, 0.7155418, 0.5366563)), 0.0);
  return vec4f(textureSample(skin, soft, surface.uv).xyz * (0.35 + 0.65 * light), 1.0);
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

fn _sin(x: f32) -> f32 {
  let reduced = _half_turn(x);
  return sin(reduced.x) * reduced.y;
}

fn _unit_vec3(v: vec3f) -> f32 {
  let largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _normalize_vec3(v: vec3f) -> vec3f {
  return normalize(v * bitcast<f32>(0x7f000000u - bitcast<u32>(_unit_vec3(v))));
}
