#version 300 es
precision highp float;
precision highp int;

struct df64_vec2 {
  vec2 hi;
  vec2 lo;
};

#ifndef _override_frame
#define _override_frame 256.0
#endif
float frame = _override_frame;
const vec2 WIDTH = vec2(2e-7, -2.3372195e-15);
const df64_vec2 CENTRE = df64_vec2(vec2(-0.10109636, 0.9562865), vec2(-1.9700859e-9, 2.0845608e-8));
const float STEPS = 160.0;
uniform highp sampler2D _fp64;

uniform float _target_height;
layout(location = 0) out vec4 _target0;

uint _uint(float x) {
  return isnan(x) ? 0u : uint(clamp(x, 0.0, 4294967040.0));
}

float _log2(float x) {
  float near = log2(x);
  return mix(near, roundEven(near), (floatBitsToUint(x) & 8388607u) == 0u);
}

uint _turns(float x, uint doublings) {
  uint[8] digits = uint[8](0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u, 0x7f9458eau);
  uint mantissa = (floatBitsToUint(x) & 8388607u) | 8388608u;
  uint first = ((floatBitsToUint(x) >> 23u) & 255u) + doublings - 118u;
  uint word = first >> 5u;
  uint high = (digits[word] << (first & 31u)) | ((digits[word + 1u] >> 1u) >> (~first & 31u));
  uint low = (digits[word + 1u] << (first & 31u)) | ((digits[word + 2u] >> 1u) >> (~first & 31u));
  uint turns = mantissa * high + _uint(float(mantissa) * float(low) * 2.3283064e-10);
  return ((0u - turns) * uint((x < 0.0)) + (turns) * uint(!(x < 0.0)));
}

vec2 _half_turn(float x) {
  float count = roundEven(x * 0.31830987);
  float rest = min(x - count * 3.140625, 65536.0) - count * 0.0009676536;
  uint parity = floatBitsToUint(count + 12582912.0);
  if (abs(x) > 65536.0) {
    uint turns = _turns(x, 0u);
    rest = float(int(turns << 1u)) * 7.3145906e-10;
    parity = (turns + 0x40000000u) >> 31u;
  }
  return vec2(rest, uintBitsToFloat((parity << 31u) | 0x3f800000u));
}

float _cos(float x) {
  vec2 reduced = _half_turn(x);
  return cos(reduced.x) * reduced.y;
}

vec3 _cos_vec3(vec3 x) {
  return vec3(_cos(x.x), _cos(x.y), _cos(x.z));
}

uint df64_guard() {
  return floatBitsToUint(texelFetch(_fp64, ivec2(0, 0), 0).x) >> 31u;
}

float df64_keep(float x, uint guard) {
  return uintBitsToFloat(floatBitsToUint(x) ^ guard);
}

vec2 df64_product(float a, float b, uint guard) {
  float aHigh = uintBitsToFloat(floatBitsToUint(a) & (0xfffff000u ^ guard));
  float bHigh = uintBitsToFloat(floatBitsToUint(b) & (0xfffff000u ^ guard));
  float aLow = df64_keep(a - aHigh, guard);
  float bLow = df64_keep(b - bHigh, guard);
  float product = df64_keep(a * b, guard);
  float rest = df64_keep(aHigh * bHigh - product, guard);
  rest = df64_keep(rest + aHigh * bLow, guard);
  rest = df64_keep(rest + aLow * bHigh, guard);
  return vec2(product, df64_keep(rest + aLow * bLow, guard));
}

bool df64_finite(float x) {
  return (floatBitsToUint(x) & 0x7fffffffu) < 0x7f800000u;
}

vec2 df64_join(float large, float small, uint guard) {
  float kept = df64_keep(mix(0.0, small, df64_finite(large)), guard);
  float sum = df64_keep(large + kept, guard);
  float rest = df64_keep(kept - df64_keep(sum - large, guard), guard);
  return vec2(mix(sum, large, kept == 0.0), mix(0.0, rest, df64_finite(sum)));
}

vec2 df64_multiply(vec2 a, vec2 b, uint guard) {
  vec2 high = df64_product(a.x, b.x, guard);
  return df64_join(high.x, high.y + df64_keep(a.x * b.y + a.y * b.x, guard), guard);
}

df64_vec2 df64_multiply_vec2f64_f64(df64_vec2 a, vec2 b, uint guard) {
  vec2 x = df64_multiply(vec2(a.hi.x, a.lo.x), b, guard);
  vec2 y = df64_multiply(vec2(a.hi.y, a.lo.y), b, guard);
  return df64_vec2(vec2(x.x, y.x), vec2(x.y, y.y));
}

vec2 df64_from_f32(float x) {
  return vec2(x, 0.0);
}

df64_vec2 df64_vec2f64_from_vec2(vec2 a) {
  vec2 x = df64_from_f32(a.x);
  vec2 y = df64_from_f32(a.y);
  return df64_vec2(vec2(x.x, y.x), vec2(x.y, y.y));
}

vec2 df64_sum(float a, float b, uint guard) {
  float sum = df64_keep(a + b, guard);
  float fromB = df64_keep(sum - a, guard);
  float fromA = df64_keep(sum - fromB, guard);
  return vec2(sum, df64_keep(df64_keep(a - fromA, guard) + df64_keep(b - fromB, guard), guard));
}

vec2 df64_add(vec2 a, vec2 b, uint guard) {
  vec2 high = df64_sum(a.x, b.x, guard);
  vec2 low = df64_sum(a.y, b.y, guard);
  vec2 near = df64_join(high.x, high.y + low.x, guard);
  return df64_join(near.x, near.y + low.y, guard);
}

vec2 df64_subtract(vec2 a, vec2 b, uint guard) {
  return df64_add(a, -b, guard);
}

vec2 df64_x_vec2f64(df64_vec2 a) {
  return vec2(a.hi.x, a.lo.x);
}

vec2 df64_y_vec2f64(df64_vec2 a) {
  return vec2(a.hi.y, a.lo.y);
}

float df64_to_f32(vec2 a) {
  return a.x;
}

float escapeTime(df64_vec2 c) {
  uint guard = df64_guard();
  vec2 x = vec2(0.0, 0.0);
  vec2 y = vec2(0.0, 0.0);
  for (int step_ = 0; step_ < 160; step_++) {
    vec2 v_d_ = df64_add(df64_subtract(df64_multiply(x, x, guard), df64_multiply(y, y, guard), guard), df64_x_vec2f64(c), guard);
    vec2 v_d_1 = df64_add(df64_multiply(df64_multiply(vec2(2.0, 0.0), x, guard), y, guard), df64_y_vec2f64(c), guard);
    x = v_d_;
    y = v_d_1;
    float v_base_ = df64_to_f32(x);
    float v_base_1 = df64_to_f32(y);
    float squared = v_base_ * v_base_ + v_base_1 * v_base_1;
    if (squared > 256.0) {
      return float(step_) - _log2(_log2(squared));
    }
  }
  return STEPS;
}

df64_vec2 df64_add_vec2f64(df64_vec2 a, df64_vec2 b, uint guard) {
  vec2 x = df64_add(vec2(a.hi.x, a.lo.x), vec2(b.hi.x, b.lo.x), guard);
  vec2 y = df64_add(vec2(a.hi.y, a.lo.y), vec2(b.hi.y, b.lo.y), guard);
  return df64_vec2(vec2(x.x, y.x), vec2(x.y, y.y));
}

vec4 fs(vec4 position) {
  uint guard = df64_guard();
  df64_vec2 offset = df64_multiply_vec2f64_f64(df64_vec2f64_from_vec2(position.xy / frame - 0.5), WIDTH, guard);
  float time = escapeTime(df64_add_vec2f64(CENTRE, offset, guard));
  return vec4(0.5 + 0.5 * _cos_vec3(vec3(0.0, 0.6, 1.0) + 0.22 * time), 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
