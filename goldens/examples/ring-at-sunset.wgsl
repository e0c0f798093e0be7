struct Ray {
  origin: vec3f,
  direction: vec3f,
}

const FAR: f32 = 40.0;
const SUN = vec3f(-0.8, 0.36, 0.48);

override frame: f32 = 256.0;

fn Ray_at(self_: Ray, t: f32) -> vec3f {
  return self_.origin + self_.direction * t;
}

fn ring(p: vec3f) -> f32 {
  let q = p - vec3f(0.0, 1.05, 0.0);
  let tilted = vec3f(0.8 * q.x + 0.6 * q.z, q.y, 0.8 * q.z - 0.6 * q.x);
  return length(vec2f(length(tilted.xy) - 0.85, tilted.z)) - 0.2;
}

fn bead(p: vec3f) -> f32 {
  return distance(p, vec3f(0.0, 1.05, 0.0)) - 0.42;
}

fn scene(p: vec3f) -> f32 {
  return min(min(ring(p), bead(p)), p.y);
}

fn normalAt_slope(p: vec3f, along: vec3f) -> f32 {
  return scene(p + along) - scene(p - along);
}

fn normalAt(p: vec3f) -> vec3f {
  let e = vec2f(0.002, 0.0);
  return normalize(vec3f(normalAt_slope(p, e.xyy), normalAt_slope(p, e.yxy), normalAt_slope(p, e.yyx)));
}

fn sunlight(p: vec3f) -> f32 {
  var open = 1.0;
  var t = 0.05;
  for (var i = 0; i < 24; i++) {
    let gap = scene(p + SUN * t);
    open = min(open, 10.0 * gap / t);
    t += clamp(gap, 0.05, 0.4);
  }
  return saturate(open);
}

fn sky(direction: vec3f) -> vec3f {
  let glow = max(dot(direction, SUN), 0.0);
  let dusk = mix(vec3f(1.0, 0.36, 0.1), vec3f(0.01, 0.03, 0.14), sqrt(saturate(direction.y * 2.4)));
  let _base = glow * glow;
  let _base_1 = _base * _base;
  return dusk + vec3f(1.0, 0.7, 0.4) * (0.3 * (_base_1 * _base_1) + 4.0 * pow(abs(glow), 256.0));
}

fn Ray_march_scene(self_: Ray) -> f32 {
  var t = 0.02;
  for (var i = 0.0; i < 96.0 && t < FAR; i += 1.0) {
    let gap = scene(Ray_at(self_, t));
    if gap < 0.0005 * t {
      break;
    }
    t += gap;
  }
  return t;
}

fn Ray_new(origin: vec3f, direction: vec3f) -> Ray {
  var self_: Ray;
  self_.origin = origin;
  self_.direction = direction;
  return self_;
}

fn trace(first: Ray) -> vec3f {
  var ray = first;
  var color = vec3f(0.0);
  var filter_ = vec3f(1.0);
  for (var bounce = 0; bounce < 3; bounce++) {
    let t = Ray_march_scene(ray);
    if t >= FAR {
      break;
    }
    let p = Ray_at(ray, t);
    let normal = normalAt(p);
    let tile = smoothstep(-0.02 * t, 0.02 * t, sin(2.2 * p.x) * sin(2.2 * p.z));
    var paint = vec3f(mix(0.01, 0.3, tile));
    var mirror = vec3f(0.06);
    if ring(p) < min(bead(p), p.y) {
      paint = vec3f(0.55, 0.3, 0.03);
      mirror = vec3f(1.0, 0.7, 0.26);
    } else if bead(p) < p.y {
      paint = vec3f(0.01, 0.3, 1.0);
    }
    let light = vec3f(2.4, 1.6, 1.0) * max(dot(normal, SUN), 0.0) * sunlight(p) + vec3f(0.16, 0.18, 0.3);
    let haze = 1.0 - exp(-0.00008 * (t * t * t));
    color += filter_ * mix(paint * light, sky(ray.direction), haze);
    let _base = 1.0 - abs(dot(normal, ray.direction));
    let _base_1 = _base * _base;
    filter_ *= mix(mirror, vec3f(1.0), _base_1 * _base_1 * _base) * (1.0 - haze);
    ray = Ray_new(p + normal * 0.01, reflect(ray.direction, normal));
  }
  return color + filter_ * sky(ray.direction);
}

@fragment
fn fs(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let screen = (position.xy / frame - 0.5) * vec2f(1.0, -1.0);
  let color = trace(Ray_new(vec3f(0.0, 1.35, 3.6), normalize(vec3f(screen.x, screen.y - 0.13, -1.1))));
  return vec4f(sqrt(color / (color * 0.4 + 0.8)), 1.0);
}
