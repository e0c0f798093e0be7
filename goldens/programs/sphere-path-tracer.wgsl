struct View {
  eye: vec3f,
  focalLength: f32,
  size: vec2u,
  samples: u32,
  maxBounces: u32,
}

struct Sphere {
  center: vec3f,
  radius: f32,
  color: vec3f,
  finish: i32,
}

struct Ray {
  origin: vec3f,
  direction: vec3f,
}

struct Hit {
  distance: f32,
  sphere: i32,
}

struct Rng {
  state: u32,
}

struct Tracer {
  rng: Rng,
}

const NEAR: f32 = 0.01;
const FAR: f32 = 1000.0;
const Finish_Matte: i32 = 0;
const Finish_Mirror: i32 = 1;
const Finish_Glow: i32 = 2;

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> spheres: array<Sphere>;
@group(0) @binding(2) var<storage, read_write> image: array<vec3f>;
@group(0) @binding(3) var<storage, read_write> generators: array<u32>;

fn Ray_at(self_: Ray, t: f32) -> vec3f {
  return self_.origin + self_.direction * t;
}

fn Sphere_intersect(self_: Sphere, ray: Ray) -> f32 {
  let toCenter = self_.center - ray.origin;
  let along = dot(toCenter, ray.direction);
  let gap = along * along - dot(toCenter, toCenter) + self_.radius * self_.radius;
  if gap < 0.0 {
    return FAR;
  }
  let t = along - sqrt(gap);
  return select(FAR, t, t > NEAR);
}

fn Sphere_normalAt(self_: Sphere, point: vec3f) -> vec3f {
  return _normalize_vec3(point - self_.center);
}

fn Ray_new(origin: vec3f, direction: vec3f) -> Ray {
  var self_: Ray;
  self_.origin = origin;
  self_.direction = direction;
  return self_;
}

fn View_rayThrough(self_: View, pixel: vec2f) -> Ray {
  let extent = vec2f(self_.size);
  let film = (pixel - extent * 0.5) / extent.y;
  return Ray_new(self_.eye, _normalize_vec3(vec3f(film.x, -film.y, -self_.focalLength)));
}

fn closestHit(ray: Ray) -> Hit {
  var best = Hit(FAR, -1);
  for (var i = 0u; i < arrayLength(&spheres); i++) {
    let t = Sphere_intersect(spheres[i], ray);
    if t < best.distance {
      best = Hit(t, i32(i));
    }
  }
  return best;
}

fn sky(direction: vec3f) -> vec3f {
  return _mix_vec3_f32(vec3f(1.0), vec3f(0.4, 0.6, 1.0), 0.5 * direction.y + 0.5);
}

fn Rng_nextWord_rng(owner: ptr<function, Tracer>) -> u32 {
  (*owner).rng.state = (*owner).rng.state * 0x2c9277b5u + 0xac564b05u;
  let word = (((*owner).rng.state >> ((((*owner).rng.state >> 28u) + 4u) & 31u)) ^ (*owner).rng.state) * 0x108ef2d9u;
  return (word >> 22u) ^ word;
}

fn Rng_next_rng(owner: ptr<function, Tracer>) -> f32 {
  let word = Rng_nextWord_rng(owner);
  return f32(word >> 8u) * 5.9604645e-8;
}

fn Rng_direction_rng(owner: ptr<function, Tracer>) -> vec3f {
  for (var attempt = 0u; attempt < 32u; attempt++) {
    let next = Rng_next_rng(owner);
    let next_1 = Rng_next_rng(owner);
    let next_2 = Rng_next_rng(owner);
    let point = vec3f(next, next_1, next_2) * 2.0 - vec3f(1.0);
    let squared = dot(point, point);
    if squared > 0.01 && squared < 1.0 {
      return point / sqrt(squared);
    }
  }
  return vec3f(0.0, 1.0, 0.0);
}

fn Tracer_radiance(self_: ptr<function, Tracer>, pixel: vec2f) -> vec3f {
  let next = Rng_next_rng(self_);
  let next_1 = Rng_next_rng(self_);
  let jitter = vec2f(next, next_1);
  var ray = View_rayThrough(view, pixel + jitter);
  var throughput = vec3f(1.0);
  for (var bounce = 0u; bounce < view.maxBounces; bounce++) {
    let hit = closestHit(ray);
    if hit.sphere < 0 {
      return throughput * sky(ray.direction);
    }
    let sphere = spheres[hit.sphere];
    let point = Ray_at(ray, hit.distance);
    let normal = Sphere_normalAt(sphere, point);
    throughput *= sphere.color;
    switch sphere.finish {
      case Finish_Glow: {
        return throughput;
      }
      case Finish_Mirror: {
        ray = Ray_new(point, reflect(ray.direction, normal));
      }
      default: {
        let direction = Rng_direction_rng(self_);
        ray = Ray_new(point, _normalize_vec3(normal + direction * 0.9));
      }
    }
  }
  return vec3f(0.0);
}

fn Rng_new(state: u32) -> Rng {
  var self_: Rng;
  self_.state = state;
  return self_;
}

fn Tracer_new(state: u32) -> Tracer {
  var self_: Tracer;
  self_.rng = Rng_new(state);
  return self_;
}

@compute @workgroup_size(4, 4)
fn trace(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= view.size.x || id.y >= view.size.y {
    return;
  }
  let pixel = id.y * view.size.x + id.x;
  var tracer = Tracer_new(generators[pixel]);
  var total = vec3f(0.0);
  for (var sample = 0u; sample < view.samples; sample++) {
    let radiance = Tracer_radiance(&tracer, vec2f(id.xy));
    total += radiance;
  }
  image[pixel] = total / f32(view.samples);
  generators[pixel] = tracer.rng.state;
}

fn _unit_vec3(v: vec3f) -> f32 {
  let largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _normalize_vec3(v: vec3f) -> vec3f {
  return normalize(v * bitcast<f32>(0x7f000000u - bitcast<u32>(_unit_vec3(v))));
}

fn _mix_vec3_f32(a: vec3f, b: vec3f, t: f32) -> vec3f {
  return a * (1.0 - t) + b * t;
}
