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
const float frame = _override_frame;
const float FAR = 40.0;
const vec3 SUN = vec3(-0.8, 0.36, 0.48);

uniform float _target_height;
layout(location = 0) out vec4 _target0;

float _saturate(float x) {
  return clamp(x, 0.0, 1.0);
}

float ring(vec3 p) {
  vec3 q = p - vec3(0.0, 1.05, 0.0);
  vec3 tilted = vec3(0.8 * q.x + 0.6 * q.z, q.y, 0.8 * q.z - 0.6 * q.x);
  return length(vec2(length(tilted.xy) - 0.85, tilted.z)) - 0.2;
}

float bead(vec3 p) {
  return distance(p, vec3(0.0, 1.05, 0.0)) - 0.42;
}

float scene(vec3 p) {
  return min(min(ring(p), bead(p)), p.y);
}

vec3 Ray_at(Ray self_, float t) {
  return self_.origin + self_.direction * t;
}

float Ray_march_scene(Ray self_) {
  float t = 0.02;
  for (float i = 0.0; i < 96.0 && t < FAR; i += 1.0) {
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
  return normalize(vec3(normalAt_slope(p, e.xyy), normalAt_slope(p, e.yxy), normalAt_slope(p, e.yyx)));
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
  vec3 dusk = mix(vec3(1.0, 0.36, 0.1), vec3(0.01, 0.03, 0.14), sqrt(_saturate(direction.y * 2.4)));
  float v_base_ = glow * glow;
  float v_base_1 = v_base_ * v_base_;
  return dusk + vec3(1.0, 0.7, 0.4) * (0.3 * (v_base_1 * v_base_1) + 4.0 * pow(abs(glow), 256.0));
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
    float tile = smoothstep(-0.02 * t, 0.02 * t, sin(2.2 * p.x) * sin(2.2 * p.z));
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
    color += filter_ * mix(paint * light, sky(ray.direction), haze);
    float v_base_ = 1.0 - abs(dot(normal, ray.direction));
    float v_base_1 = v_base_ * v_base_;
    filter_ *= mix(mirror, vec3(1.0), v_base_1 * v_base_1 * v_base_) * (1.0 - haze);
    ray = Ray_new(p + normal * 0.01, reflect(ray.direction, normal));
  }
  return color + filter_ * sky(ray.direction);
}

vec4 fs(vec4 position) {
  vec2 screen = (position.xy / frame - 0.5) * vec2(1.0, -1.0);
  vec3 color = trace(Ray_new(vec3(0.0, 1.35, 3.6), normalize(vec3(screen.x, screen.y - 0.13, -1.1))));
  return vec4(sqrt(color / (color * 0.4 + 0.8)), 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
