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
  return _length_vec3(p) - self_.radius;
}

fn RoundedBox_localDistance(self_: RoundedBox, p: vec3f) -> f32 {
  let q = abs(p) - self_.extent;
  return _length_vec3(max(q, vec3f(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0) - 0.08;
}

fn Ring_localDistance(self_: Ring, p: vec3f) -> f32 {
  return _length_vec2(vec2f(_length_vec2(p.xy) - 0.5, p.z)) - 0.16;
}

fn smoothUnion(a: f32, b: f32, width: f32) -> f32 {
  let h = saturate(0.5 + 0.5 * (b - a) / width);
  return _mix(b, a, h) - width * h * (1.0 - h);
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
  return _normalize_vec3(vec3f(fs_scene(p + e.xyy) - fs_scene(p - e.xyy), fs_scene(p + e.yxy) - fs_scene(p - e.yxy), fs_scene(p + e.yyx) - fs_scene(p - e.yyx)));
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
  let ray = Ray_new(vec3f(0.0, 1.7, 4.0), _normalize_vec3(vec3f(film.x, film.y - 0.25, -1.0)));
  let sky = _mix_vec3_f32(vec3f(0.8, 0.85, 0.9), vec3f(0.3, 0.5, 0.9), saturate(ray.direction.y * 3.0));
  let t = march_fs_scene(ray);
  if t > FAR {
    return vec4f(sqrt(sky), 1.0);
  }
  let point = Ray_at(ray, t);
  let normal = normalOf_fs_scene(point);
  let stripes = vec3f(0.45 + 0.15 * _sin(point.x * 3.0));
  let albedo = _mix_vec3_f32(vec3f(0.9, 0.35, 0.2), stripes, smoothstep(0.0, 0.05, sculpture(point)));
  let shadow = softShadow_sculpture(Ray_new(point + normal * 0.02, SUN));
  let lit = albedo * (0.2 + 0.8 * max(dot(normal, SUN), 0.0) * shadow);
  return vec4f(sqrt(_mix_vec3_f32(lit, sky, smoothstep(4.0, 12.0, t))), 1.0);
}

fn _unit_vec3(v: vec3f) -> f32 {
  let largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _length_vec3(v: vec3f) -> f32 {
  let unit = _unit_vec3(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}

fn _unit_vec2(v: vec2f) -> f32 {
  let largest = max(abs(v.x), abs(v.y));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _length_vec2(v: vec2f) -> f32 {
  let unit = _unit_vec2(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}

fn _mix(a: f32, b: f32, t: f32) -> f32 {
  return a * (1.0 - t) + b * t;
}

fn _normalize_vec3(v: vec3f) -> vec3f {
  return normalize(v * bitcast<f32>(0x7f000000u - bitcast<u32>(_unit_vec3(v))));
}

fn _mix_vec3_f32(a: vec3f, b: vec3f, t: f32) -> vec3f {
  return a * (1.0 - t) + b * t;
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

fn _sin(x: f32) -> f32 {
  let reduced = _half_turn(x);
  return sin(reduced.x) * reduced.y;
}
