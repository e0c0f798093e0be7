#version 300 es
precision highp float;
precision highp int;

struct Ray {
  vec3 origin;
  vec3 direction;
};

#ifndef _override_frame
#define _override_frame 256.0
#endif
float frame = _override_frame;
const float FAR = 40.0;
const vec3 SUN = vec3(-0.8, 0.36, 0.48);

uniform float _target_height;
layout(location = 0) out vec4 _target0;

float _saturate(float x) {
  return clamp(x, 0.0, 1.0);
}

uint _uint(float x) {
  return isnan(x) ? 0u : uint(clamp(x, 0.0, 4294967040.0));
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

vec3 _normalize_vec3(vec3 v) {
  return normalize(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(_unit_vec3(v))));
}

vec3 _mix_vec3_f32(vec3 a, vec3 b, float t) {
  return a * (1.0 - t) + b * t;
}

float _pow_or_zero(float x, float y) {
  return mix(pow(x, y), 0.0, abs(x) < 1.1754944e-38 && y > 0.0);
}

float _log1p(float x) {
  float twice = x / (x * 0.5 + 1.0);
  float square = twice * twice * 0.25;
  float small = twice * (1.0 + square * (0.33333334 + square * (0.2 + square * (0.14285715 + square * (0.11111111 + square * (0.09090909 + square * 0.07692308))))));
  return mix(log(x + 1.0), small, x >= -0.5 && x <= 1.0);
}

float _pow(float x, float y) {
  bool whole = y == trunc(y);
  float base = mix(x, abs(x), whole);
  bool near_one = base > 0.5 && base < 2.0;
  float power = _pow_or_zero(base, y);
  if (whole && abs(y) <= mix(128.0, 16.0, near_one)) {
    float product = 1.0;
    float square = base;
    for (uint bits = _uint(abs(y)); bits > 0u; bits >>= 1u) {
      product *= mix(1.0, square, (bits & 1u) == 1u);
      square *= square;
    }
    power = mix(product, mix(power, 1.0 / product, product >= 1.1754944e-38 || base == 0.0), y < 0.0);
  } else if (near_one && abs(y) > 16.0) {
    power = exp2(y * min(_log1p(base - 1.0) * 1.442695, 1.0));
  }
  bool odd = whole && y * 0.5 > floor(y * 0.5);
  return mix(power, uintBitsToFloat(floatBitsToUint(power) | (floatBitsToUint(x) & 0x80000000u)), odd);
}

float _smoothstep(float edge0, float edge1, float x) {
  float t = clamp((x - edge0) / (edge1 - edge0), 0.0, 1.0);
  return t * t * (3.0 - t * 2.0);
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

float _sin(float x) {
  vec2 reduced = _half_turn(x);
  return sin(reduced.x) * reduced.y;
}

float ring(vec3 p) {
  vec3 q = p - vec3(0.0, 1.05, 0.0);
  vec3 tilted = vec3(0.8 * q.x + 0.6 * q.z, q.y, 0.8 * q.z - 0.6 * q.x);
  return _length_vec2(vec2(_length_vec2(tilted.xy) - 0.85, tilted.z)) - 0.2;
}

float bead(vec3 p) {
  return _distance_vec3(p, vec3(0.0, 1.05, 0.0)) - 0.42;
}

float scene(vec3 p) {
  return min(min(ring(p), bead(p)), p.y);
}

vec3 Ray_at(Ray self_, float t) {
  return self_.origin + self_.direction * t;
}

float Ray_march_scene(Ray self_) {
  float t = 0.02;
  for (int i = 0; i < 96 && t < FAR; i++) {
    float gap = scene(Ray_at(self_, t));
    if (gap < 0.0005 * t) {
      break;
    }
    t += gap;
  }
  return t;
}

float normalAt_slope(vec3 p, vec3 along) {
  return scene(p + along) - scene(p - along);
}

vec3 normalAt(vec3 p) {
  vec2 e = vec2(0.002, 0.0);
  return _normalize_vec3(vec3(normalAt_slope(p, e.xyy), normalAt_slope(p, e.yxy), normalAt_slope(p, e.yyx)));
}

float sunlight(vec3 p) {
  float open = 1.0;
  float t = 0.05;
  for (int i = 0; i < 24; i++) {
    float gap = scene(p + SUN * t);
    open = min(open, 10.0 * gap / t);
    t += clamp(gap, 0.05, 0.4);
  }
  return _saturate(open);
}

vec3 sky(vec3 direction) {
  float glow = max(dot(direction, SUN), 0.0);
  vec3 dusk = _mix_vec3_f32(vec3(1.0, 0.36, 0.1), vec3(0.01, 0.03, 0.14), sqrt(_saturate(direction.y * 2.4)));
  float v_base_ = glow * glow;
  float v_base_1 = v_base_ * v_base_;
  return dusk + vec3(1.0, 0.7, 0.4) * (0.3 * (v_base_1 * v_base_1) + 4.0 * _pow(abs(glow), 256.0));
}

Ray Ray_new(vec3 origin, vec3 direction) {
  Ray self_ = Ray(vec3(0.0), vec3(0.0));
  self_.origin = origin;
  self_.direction = direction;
  return self_;
}

vec3 trace(Ray first) {
  Ray ray = first;
  vec3 color = vec3(0.0);
  vec3 filter_ = vec3(1.0);
  for (int bounce = 0; bounce < 3; bounce++) {
    float t = Ray_march_scene(ray);
    if (t >= FAR) {
      break;
    }
    vec3 p = Ray_at(ray, t);
    vec3 normal = normalAt(p);
    float tile = _smoothstep(-0.02 * t, 0.02 * t, _sin(2.2 * p.x) * _sin(2.2 * p.z));
    vec3 paint = vec3(mix(0.01, 0.3, tile));
    vec3 mirror = vec3(0.06);
    if (ring(p) < min(bead(p), p.y)) {
      paint = vec3(0.55, 0.3, 0.03);
      mirror = vec3(1.0, 0.7, 0.26);
    } else if (bead(p) < p.y) {
      paint = vec3(0.01, 0.3, 1.0);
    }
    vec3 light = vec3(2.4, 1.6, 1.0) * max(dot(normal, SUN), 0.0) * sunlight(p) + vec3(0.16, 0.18, 0.3);
    float haze = 1.0 - exp(-0.00008 * (t * t * t));
    color += filter_ * _mix_vec3_f32(paint * light, sky(ray.direction), haze);
    float v_base_ = 1.0 - abs(dot(normal, ray.direction));
    float v_base_1 = v_base_ * v_base_;
    filter_ *= _mix_vec3_f32(mirror, vec3(1.0), v_base_1 * v_base_1 * v_base_) * (1.0 - haze);
    ray = Ray_new(p + normal * 0.01, reflect(ray.direction, normal));
  }
  return color + filter_ * sky(ray.direction);
}

vec4 fs(vec4 position) {
  vec2 screen = (position.xy / frame - 0.5) * vec2(1.0, -1.0);
  vec3 color = trace(Ray_new(vec3(0.0, 1.35, 3.6), _normalize_vec3(vec3(screen.x, screen.y - 0.13, -1.1))));
  return vec4(sqrt(color / (color * 0.4 + 0.8)), 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
