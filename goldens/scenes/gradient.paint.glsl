#version 300 es
precision highp float;
precision highp int;

struct Corner {
  vec4 position;
  vec2 uv;
};

layout(std140) uniform _block_time { float time; };

uniform float _target_height;
in vec2 _varying0; // uv
layout(location = 0) out vec4 _target0;

uint _uint(float x) {
  return isnan(x) ? 0u : uint(clamp(x, 0.0, 4294967040.0));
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

float _unit_vec2(vec2 v) {
  float largest = max(abs(v.x), abs(v.y));
  return uintBitsToFloat((floatBitsToUint(largest) & 0x7e000000u) | 8388608u);
}

float _length_vec2(vec2 v) {
  float unit = _unit_vec2(v);
  return length(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(unit))) * unit;
}

float _distance_vec2(vec2 a, vec2 b) {
  return _length_vec2(a - b);
}

vec4 paint(Corner corner) {
  float rings = 0.5 + 0.5 * _cos(40.0 * _distance_vec2(corner.uv, vec2(0.5)) - 6.2831855 * time);
  return vec4(corner.uv, mix(0.3, 0.9, rings), 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = paint(Corner(_position, _varying0));
}
