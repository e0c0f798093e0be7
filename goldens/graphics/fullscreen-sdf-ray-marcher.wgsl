struct Ray {
  origin: vec3f,
  direction: vec3f,
}

struct Ball {
  center: vec3f,
  radius: f32,
}

struct RoundedBox {
  center: vec3f,
  extent: vec3f,
}

struct Ring {
  center: vec3f,
}

const FRAME: f32 = 256.0;
const FAR: f32 = 20.0;
const SUN = vec3f(0.55708605, 0.7427814, 0.3713907);

fn Ray_at(self_: Ray, t: f32) -> vec3f {
  return self_.origin + self_.direction * t;
}

fn Ball_localDistance(self_: Ball, p: vec3f) -> f32 {
  return length(p) - self_.radius;
}

fn RoundedBox_localDistance(self_: RoundedBox, p: vec3f) -> f32 {
  let q = abs(p) - self_.extent;
  return length(max(q, vec3f(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0) - 0.08;
}

fn Ring_localDistance(self_: Ring, p: vec3f) -> f32 {
  return length(vec2f(length(p.xy) - 0.5, p.z)) - 0.16;
}

fn smoothUnion(a: f32, b: f32, width: f32) -> f32 {
  let h = saturate(0.5 + 0.5 * (b - a) / width);
  return mix(b, a, h) - width * h * (1.0 - h);
}

fn Ball_new(center: vec3f) -> Ball {
  var self_: Ball;
  self_.center = center;
  self_.radius = 0.55;
  return self_;
}

fn RoundedBox_super_Shape_new(self_: ptr<function, RoundedBox>, center: vec3f) {
  (*self_).center = center;
}

fn RoundedBox_new(center: vec3f, extent: vec3f) -> RoundedBox {
  var self_: RoundedBox;
  RoundedBox_super_Shape_new(&self_, center);
  self_.extent = extent;
  return self_;
}

fn Ring_new(center: vec3f) -> Ring {
  var self_: Ring;
  self_.center = center;
  return self_;
}

fn Ball_distanceTo(self_: Ball, p: vec3f) -> f32 {
  return Ball_localDistance(self_, p - self_.center);
}

fn RoundedBox_distanceTo(self_: RoundedBox, p: vec3f) -> f32 {
  return RoundedBox_localDistance(self_, p - self_.center);
}

fn Ring_distanceTo(self_: Ring, p: vec3f) -> f32 {
  return Ring_localDistance(self_, p - self_.center);
}

fn sculpture(p: vec3f) -> f32 {
  let ball = Ball_new(vec3f(-0.7, 1.15, 0.0));
  let box = RoundedBox_new(vec3f(-0.7, 0.35, 0.0), vec3f(0.55, 0.27, 0.55));
  let ring = Ring_new(vec3f(0.9, 0.66, 0.2));
  return min(smoothUnion(Ball_distanceTo(ball, p), RoundedBox_distanceTo(box, p), 0.25), Ring_distanceTo(ring, p));
}

fn Ray_new(origin: vec3f, direction: vec3f) -> Ray {
  var self_: Ray;
  self_.origin = origin;
  self_.direction = direction;
  return self_;
}

fn fs_scene(p: vec3f) -> f32 {
  return min(sculpture(p), p.y - 0.0);
}

fn march_fs_scene(ray: Ray) -> f32 {
  var t = 0.0;
  for (var i = 0; i < 96; i++) {
    let gap = fs_scene(Ray_at(ray, t));
    if gap < 0.001 || t > FAR {
      break;
    }
    t += gap;
  }
  return t;
}

fn normalOf_fs_scene(p: vec3f) -> vec3f {
  let e = vec2f(0.005, 0.0);
  return normalize(vec3f(fs_scene(p + e.xyy) - fs_scene(p - e.xyy), fs_scene(p + e.yxy) - fs_scene(p - e.yxy), fs_scene(p + e.yyx) - fs_scene(p - e.yyx)));
}

fn softShadow_sculpture(ray: Ray) -> f32 {
  var light = 1.0;
  for (var i = 1; i <= 24; i++) {
    let t = f32(i) * 0.1;
    light = min(light, 6.0 * sculpture(Ray_at(ray, t)) / t);
  }
  return saturate(light);
}

@fragment
fn fs(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let film = (position.xy / FRAME - vec2f(0.5)) * vec2f(1.0, -1.0);
  let ray = Ray_new(vec3f(0.0, 1.7, 4.0), normalize(vec3f(film.x, film.y - 0.25, -1.0)));
  let sky = mix(vec3f(0.8, 0.85, 0.9), vec3f(0.3, 0.5, 0.9), saturate(ray.direction.y * 3.0));
  let t = march_fs_scene(ray);
  if t > FAR {
    return vec4f(sqrt(sky), 1.0);
  }
  let point = Ray_at(ray, t);
  let normal = normalOf_fs_scene(point);
  let stripes = vec3f(0.45 + 0.15 * sin(point.x * 3.0));
  let albedo = mix(vec3f(0.9, 0.35, 0.2), stripes, smoothstep(0.0, 0.05, sculpture(point)));
  let shadow = softShadow_sculpture(Ray_new(point + normal * 0.02, SUN));
  let lit = albedo * (0.2 + 0.8 * max(dot(normal, SUN), 0.0) * shadow);
  return vec4f(sqrt(mix(lit, sky, smoothstep(4.0, 12.0, t))), 1.0);
}
