#version 300 es
precision highp float;
precision highp int;

struct Ray {
  vec3 origin;
  vec3 direction;
};

struct Ball {
  vec3 center;
  float radius;
};

struct RoundedBox {
  vec3 center;
  vec3 extent;
};

struct Ring {
  vec3 center;
};

const float FRAME = 256.0;
const float FAR = 20.0;
const vec3 SUN = vec3(0.55708605, 0.7427814, 0.3713907);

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

float _unit_vec3(vec3 v) {
  float largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return uintBitsToFloat((floatBitsToUint(largest) & 0x7e000000u) | 8388608u);
}

float _length_vec3(vec3 v) {
  float unit = _unit_vec3(v);
  return length(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(unit))) * unit;
}

float _unit_vec2(vec2 v) {
  float largest = max(abs(v.x), abs(v.y));
  return uintBitsToFloat((floatBitsToUint(largest) & 0x7e000000u) | 8388608u);
}

float _length_vec2(vec2 v) {
  float unit = _unit_vec2(v);
  return length(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(unit))) * unit;
}

vec3 _normalize_vec3(vec3 v) {
  return normalize(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(_unit_vec3(v))));
}

vec3 _mix_vec3_f32(vec3 a, vec3 b, float t) {
  return a * (1.0 - t) + b * t;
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

Ray Ray_new(vec3 origin, vec3 direction) {
  Ray self_ = Ray(vec3(0.0), vec3(0.0));
  self_.origin = origin;
  self_.direction = direction;
  return self_;
}

Ball Ball_new(vec3 center) {
  Ball self_ = Ball(vec3(0.0), 0.0);
  self_.center = center;
  self_.radius = 0.55;
  return self_;
}

void RoundedBox_super_Shape_new(inout RoundedBox self_, vec3 center) {
  self_.center = center;
}

RoundedBox RoundedBox_new(vec3 center, vec3 extent) {
  RoundedBox self_ = RoundedBox(vec3(0.0), vec3(0.0));
  RoundedBox_super_Shape_new(self_, center);
  self_.extent = extent;
  return self_;
}

Ring Ring_new(vec3 center) {
  Ring self_ = Ring(vec3(0.0));
  self_.center = center;
  return self_;
}

float smoothUnion(float a, float b, float width) {
  float h = _saturate(0.5 + 0.5 * (b - a) / width);
  return _mix(b, a, h) - width * h * (1.0 - h);
}

float Ball_localDistance(Ball self_, vec3 p) {
  return _length_vec3(p) - self_.radius;
}

float Ball_distanceTo(Ball self_, vec3 p) {
  return Ball_localDistance(self_, p - self_.center);
}

float RoundedBox_localDistance(RoundedBox self_, vec3 p) {
  vec3 q = abs(p) - self_.extent;
  return _length_vec3(max(q, vec3(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0) - 0.08;
}

float RoundedBox_distanceTo(RoundedBox self_, vec3 p) {
  return RoundedBox_localDistance(self_, p - self_.center);
}

float Ring_localDistance(Ring self_, vec3 p) {
  return _length_vec2(vec2(_length_vec2(p.xy) - 0.5, p.z)) - 0.16;
}

float Ring_distanceTo(Ring self_, vec3 p) {
  return Ring_localDistance(self_, p - self_.center);
}

float sculpture(vec3 p) {
  Ball ball = Ball_new(vec3(-0.7, 1.15, 0.0));
  RoundedBox box = RoundedBox_new(vec3(-0.7, 0.35, 0.0), vec3(0.55, 0.27, 0.55));
  Ring ring = Ring_new(vec3(0.9, 0.66, 0.2));
  return min(smoothUnion(Ball_distanceTo(ball, p), RoundedBox_distanceTo(box, p), 0.25), Ring_distanceTo(ring, p));
}

float fs_scene(vec3 p) {
  return min(sculpture(p), p.y - 0.0);
}

vec3 Ray_at(Ray self_, float t) {
  return self_.origin + self_.direction * t;
}

float march_fs_scene(Ray ray) {
  float t = 0.0;
  for (int i = 0; i < 96; i++) {
    float gap = fs_scene(Ray_at(ray, t));
    if (gap < 0.001 || t > FAR) {
      break;
    }
    t += gap;
  }
  return t;
}

vec3 normalOf_fs_scene(vec3 p) {
  vec2 e = vec2(0.005, 0.0);
  return _normalize_vec3(vec3(fs_scene(p + e.xyy) - fs_scene(p - e.xyy), fs_scene(p + e.yxy) - fs_scene(p - e.yxy), fs_scene(p + e.yyx) - fs_scene(p - e.yyx)));
}

float softShadow_sculpture(Ray ray) {
  float light = 1.0;
  for (int i = 1; i <= 24; i++) {
    float t = float(i) * 0.1;
    light = min(light, 6.0 * sculpture(Ray_at(ray, t)) / t);
  }
  return _saturate(light);
}

vec4 fs(vec4 position) {
  vec2 film = (position.xy / FRAME - vec2(0.5)) * vec2(1.0, -1.0);
  Ray ray = Ray_new(vec3(0.0, 1.7, 4.0), _normalize_vec3(vec3(film.x, film.y - 0.25, -1.0)));
  vec3 sky = _mix_vec3_f32(vec3(0.8, 0.85, 0.9), vec3(0.3, 0.5, 0.9), _saturate(ray.direction.y * 3.0));
  float t = march_fs_scene(ray);
  if (t > FAR) {
    return vec4(sqrt(sky), 1.0);
  }
  vec3 point = Ray_at(ray, t);
  vec3 normal = normalOf_fs_scene(point);
  vec3 stripes = vec3(0.45 + 0.15 * _sin(point.x * 3.0));
  vec3 albedo = _mix_vec3_f32(vec3(0.9, 0.35, 0.2), stripes, smoothstep(0.0, 0.05, sculpture(point)));
  float shadow = softShadow_sculpture(Ray_new(point + normal * 0.02, SUN));
  vec3 lit = albedo * (0.2 + 0.8 * max(dot(normal, SUN), 0.0) * shadow);
  return vec4(sqrt(_mix_vec3_f32(lit, sky, smoothstep(4.0, 12.0, t))), 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
