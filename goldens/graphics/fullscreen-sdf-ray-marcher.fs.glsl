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
  return mix(b, a, h) - width * h * (1.0 - h);
}

float Ball_localDistance(Ball self_, vec3 p) {
  return length(p) - self_.radius;
}

float Ball_distanceTo(Ball self_, vec3 p) {
  return Ball_localDistance(self_, p - self_.center);
}

float RoundedBox_localDistance(RoundedBox self_, vec3 p) {
  vec3 q = abs(p) - self_.extent;
  return length(max(q, vec3(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0) - 0.08;
}

float RoundedBox_distanceTo(RoundedBox self_, vec3 p) {
  return RoundedBox_localDistance(self_, p - self_.center);
}

float Ring_localDistance(Ring self_, vec3 p) {
  return length(vec2(length(p.xy) - 0.5, p.z)) - 0.16;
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
  return normalize(vec3(fs_scene(p + e.xyy) - fs_scene(p - e.xyy), fs_scene(p + e.yxy) - fs_scene(p - e.yxy), fs_scene(p + e.yyx) - fs_scene(p - e.yyx)));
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
  Ray ray = Ray_new(vec3(0.0, 1.7, 4.0), normalize(vec3(film.x, film.y - 0.25, -1.0)));
  vec3 sky = mix(vec3(0.8, 0.85, 0.9), vec3(0.3, 0.5, 0.9), _saturate(ray.direction.y * 3.0));
  float t = march_fs_scene(ray);
  if (t > FAR) {
    return vec4(sqrt(sky), 1.0);
  }
  vec3 point = Ray_at(ray, t);
  vec3 normal = normalOf_fs_scene(point);
  vec3 stripes = vec3(0.45 + 0.15 * sin(point.x * 3.0));
  vec3 albedo = mix(vec3(0.9, 0.35, 0.2), stripes, smoothstep(0.0, 0.05, sculpture(point)));
  float shadow = softShadow_sculpture(Ray_new(point + normal * 0.02, SUN));
  vec3 lit = albedo * (0.2 + 0.8 * max(dot(normal, SUN), 0.0) * shadow);
  return vec4(sqrt(mix(lit, sky, smoothstep(4.0, 12.0, t))), 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
