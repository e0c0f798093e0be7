#version 300 es
precision highp float;
precision highp int;

#ifndef _override_frame
#define _override_frame 256.0
#endif
float frame = _override_frame;
const float FAR = 8.0;

uniform float _target_height;
layout(location = 0) out vec4 _target0;

float _saturate(float x) {
  return clamp(x, 0.0, 1.0);
}

uint _uint(float x) {
  return isnan(x) ? 0u : uint(clamp(x, 0.0, 4294967040.0));
}

float _mix(float a, float b, float t) {
  return a * (1.0 - t) + b * t;
}

float _unit_vec2(vec2 v) {
  float largest = max(abs(v.x), abs(v.y));
  return uintBitsToFloat((floatBitsToUint(largest) & 0x7e000000u) | 8388608u);
}

float _length_vec2(vec2 v) {
  float unit = _unit_vec2(v);
  return length(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(unit))) * unit;
}

float _unit_vec3(vec3 v) {
  float largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return uintBitsToFloat((floatBitsToUint(largest) & 0x7e000000u) | 8388608u);
}

float _length_vec3(vec3 v) {
  float unit = _unit_vec3(v);
  return length(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(unit))) * unit;
}

float _distance_vec3(vec3 a, vec3 b) {
  return _length_vec3(a - b);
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

vec3 _normalize_vec3(vec3 v) {
  return normalize(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(_unit_vec3(v))));
}

float blend(float a, float b, float width) {
  float share = _saturate(0.5 + 0.5 * (b - a) / width);
  return _mix(b, a, share) - width * share * (1.0 - share);
}

float field(vec3 p) {
  float gap = _length_vec2(vec2(_length_vec2(p.xy) - 0.75, p.z)) - 0.14;
  for (int bead = 0; bead < 5; bead++) {
    float angle = 6.2831855 * float(bead) / 5.0 + 0.3;
    gap = blend(gap, _distance_vec3(p, vec3(0.75 * _cos(angle), 0.75 * _sin(angle), 0.2 * _sin(2.0 * angle))) - 0.26, 0.18);
  }
  return gap;
}

vec3 field_gradient(vec3 p) {
  vec2 t = p.xy;
  float t_1 = _length_vec2(t);
  float t_2 = t_1 - 0.75;
  float t_3 = p.z;
  vec2 t_4 = vec2(t_2, t_3);
  float t_5 = _length_vec2(t_4);
  float t_6 = t_5 - 0.14;
  float gap = t_6;
  float[5] each_gap = float[5](0.0, 0.0, 0.0, 0.0, 0.0);
  for (int v_back_ = 0; v_back_ < 5; v_back_++) {
    int bead = v_back_;
    uint trip = uint(bead);
    each_gap[trip] = gap;
    float angle = 6.2831855 * float(bead) / 5.0 + 0.3;
    float b = _distance_vec3(p, vec3(0.75 * _cos(angle), 0.75 * _sin(angle), 0.2 * _sin(2.0 * angle))) - 0.26;
    float width = 0.18;
    float share = _saturate(0.5 + 0.5 * (b - gap) / width);
    gap = _mix(b, gap, share) - width * share * (1.0 - share);
  }
  vec3 d_p = vec3(0.0);
  float d_gap = 1.0;
  for (int v_back_1 = 0; v_back_1 < 5; v_back_1++) {
    int bead = 4 - v_back_1;
    uint trip = uint(bead);
    float gap_1 = each_gap[trip];
    float angle = 6.2831855 * float(bead) / 5.0 + 0.3;
    vec3 t_7 = vec3(0.75 * _cos(angle), 0.75 * _sin(angle), 0.2 * _sin(2.0 * angle));
    float t_8 = _distance_vec3(p, t_7);
    float t_9 = t_8 - 0.26;
    float b = t_9;
    float width = 0.18;
    float t_10 = b - gap_1;
    float t_11 = 0.5 * t_10;
    float t_12 = t_11 / width;
    float t_13 = 0.5 + t_12;
    float t_14 = _saturate(t_13);
    float share = t_14;
    float t_15 = width * share;
    float t_16 = 1.0 - share;
    float d = d_gap;
    d_gap = 0.0;
    float d_1 = -d;
    float d_2 = d_1 * t_16;
    float d_3 = d_1 * t_15;
    float d_4 = d_1 == 0.0 ? 0.0 : d_3;
    float d_share = -d_4;
    float d_5 = d_1 == 0.0 ? 0.0 : d_2;
    float d_share_1 = d_share + d_5 * width;
    float d_6 = d * (1.0 - share);
    float d_7 = d * share;
    float d_8 = d * (gap_1 - b);
    float d_share_2 = d_share_1 + (d == 0.0 ? 0.0 : d_8);
    d_gap += d == 0.0 ? 0.0 : d_7;
    float d_b = d == 0.0 ? 0.0 : d_6;
    float raised = max(t_13, 0.0);
    float d_9 = raised == t_14 ? (1.0 == t_14 ? d_share_2 * 0.5 : d_share_2) : 0.0;
    float d_10 = t_13 == raised ? (0.0 == raised ? d_9 * 0.5 : d_9) : 0.0;
    float d_11 = d_10 / width;
    float d_12 = d_10 == 0.0 ? 0.0 : d_11;
    float d_13 = d_12 * 0.5;
    d_gap += -d_13;
    float d_b_1 = d_b + d_13;
    bool is_unused = d_b_1 == 0.0;
    vec3 d_14 = d_b_1 * ((p - t_7) / (t_8 == 0.0 ? 1.0 : t_8));
    d_p += mix(d_14, vec3(0.0), bvec3(is_unused));
  }
  bool is_unused = d_gap == 0.0;
  vec2 d = d_gap * (t_4 / (t_5 == 0.0 ? 1.0 : t_5));
  vec2 d_15 = mix(d, vec2(0.0), bvec2(is_unused));
  d_p.z += d_15.y;
  float d_16 = d_15.x;
  bool is_unused_1 = d_16 == 0.0;
  vec2 d_17 = d_16 * (t / (t_1 == 0.0 ? 1.0 : t_1));
  vec2 d_18 = mix(d_17, vec2(0.0), bvec2(is_unused_1));
  d_p.x += d_18.x;
  d_p.y += d_18.y;
  return d_p;
}

vec4 paint(vec4 at) {
  vec3 eye = vec3(0.0, -1.5, 2.6);
  vec2 screen = 2.0 * at.xy / frame - 1.0;
  vec3 ahead = _normalize_vec3(-eye);
  vec3 ray = _normalize_vec3(2.3 * ahead + vec3(screen.x, 0.0, 0.0) + screen.y * cross(ahead, vec3(1.0, 0.0, 0.0)));
  float t = 0.0;
  for (int step_ = 0; step_ < 80 && t < FAR; step_++) {
    float gap = field(eye + t * ray);
    if (gap < 0.001) {
      return vec4(0.5 + 0.5 * _normalize_vec3(field_gradient(eye + t * ray)), 1.0);
    }
    t += gap;
  }
  return vec4(0.06, 0.08, 0.11, 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = paint(_position);
}
