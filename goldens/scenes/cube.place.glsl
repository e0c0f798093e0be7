#version 300 es
precision highp float;
precision highp int;

struct Surface {
  vec4 clip;
  vec3 normal;
  vec2 uv;
};

struct Vertex {
  vec3 position;
  vec3 normal;
  vec2 uv;
};

layout(std140) uniform _block_time { float time; };
const float NEAR = 0.5;
const float FAR = 20.0;

layout(location = 0) in vec3 _attribute0; // position
layout(location = 1) in vec3 _attribute1; // normal
layout(location = 2) in vec2 _attribute2; // uv
out vec3 _varying0; // normal
out vec2 _varying1; // uv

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

float _sin(float x) {
  vec2 reduced = _half_turn(x);
  return sin(reduced.x) * reduced.y;
}

vec3 turned(vec3 point) {
  float yaw = 0.6 + time;
  vec3 spun = vec3(point.x * _cos(yaw) + point.z * _sin(yaw), point.y, point.z * _cos(yaw) - point.x * _sin(yaw));
  return vec3(spun.x, spun.y * 0.87758255 - spun.z * 0.47942555, spun.y * 0.47942555 + spun.z * 0.87758255);
}

Surface place(Vertex vertex) {
  vec3 seen = turned(vertex.position);
  float away = 4.0 - seen.z;
  return Surface(vec4(seen.xy * 2.0, (away - NEAR) * FAR / 19.5, away), turned(vertex.normal), vertex.uv);
}

void main() {
  Surface _result = place(Vertex(_attribute0, _attribute1, _attribute2));
  gl_Position = _result.clip;
  _varying0 = _result.normal;
  _varying1 = _result.uv;
  gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;
}
