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
  return _length_vec2(vec2f(_length_vec2(tilted.xy) - 0.85, tilted.z)) - 0.2;
}

fn bead(p: vec3f) -> f32 {
  return _distance_vec3(p, vec3f(0.0, 1.05, 0.0)) - 0.42;
}

fn scene(p: vec3f) -> f32 {
  return min(min(ring(p), bead(p)), p.y);
}

fn normalAt_slope(p: vec3f, along: vec3f) -> f32 {
  return scene(p + along) - scene(p - along);
}

fn normalAt(p: vec3f) -> vec3f {
  let e = vec2f(0.002, 0.0);
  return _normalize_vec3(vec3f(normalAt_slope(p, e.xyy), normalAt_slope(p, e.yxy), normalAt_slope(p, e.yyx)));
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
  let dusk = _mix_vec3_f32(vec3f(1.0, 0.36, 0.1), vec3f(0.01, 0.03, 0.14), sqrt(saturate(direction.y * 2.4)));
  let _base = glow * glow;
  let _base_1 = _base * _base;
  return dusk + vec3f(1.0, 0.7, 0.4) * (0.3 * (_base_1 * _base_1) + 4.0 * _pow(abs(glow), 256.0));
}

fn Ray_march_scene(self_: Ray) -> f32 {
  var t = 0.02;
  for (var i = 0; i < 96 && t < FAR; i++) {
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
    let tile = _smoothstep(-0.02 * t, 0.02 * t, _sin(2.2 * p.x) * _sin(2.2 * p.z));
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
    color += filter_ * _mix_vec3_f32(paint * light, sky(ray.direction), haze);
    let _base = 1.0 - abs(dot(normal, ray.direction));
    let _base_1 = _base * _base;
    filter_ *= _mix_vec3_f32(mirror, vec3f(1.0), _base_1 * _base_1 * _base) * (1.0 - haze);
    ray = Ray_new(p + normal * 0.01, reflect(ray.direction, normal));
  }
  return color + filter_ * sky(ray.direction);
}

@fragment
fn fs(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let screen = (position.xy / frame - 0.5) * vec2f(1.0, -1.0);
  let color = trace(Ray_new(vec3f(0.0, 1.35, 3.6), _normalize_vec3(vec3f(screen.x, screen.y - 0.13, -1.1))));
  return vec4f(sqrt(color / (color * 0.4 + 0.8)), 1.0);
}

fn _unit_vec2(v: vec2f) -> f32 {
  let largest = max(abs(v.x), abs(v.y));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _length_vec2(v: vec2f) -> f32 {
  let unit = _unit_vec2(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}

fn _unit_vec3(v: vec3f) -> f32 {
  let largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _length_vec3(v: vec3f) -> f32 {
  let unit = _unit_vec3(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}

fn _distance_vec3(a: vec3f, b: vec3f) -> f32 {
  return _length_vec3(a - b);
}

fn _normalize_vec3(v: vec3f) -> vec3f {
  return normalize(v * bitcast<f32>(0x7f000000u - bitcast<u32>(_unit_vec3(v))));
}

fn _mix_vec3_f32(a: vec3f, b: vec3f, t: f32) -> vec3f {
  return a * (1.0 - t) + b * t;
}

fn _pow_or_zero(x: f32, y: f32) -> f32 {
  return select(pow(x, y), 0.0, abs(x) < 1.1754944e-38 && y > 0.0);
}

fn _log1p(x: f32) -> f32 {
  let twice = x / (x * 0.5 + 1.0);
  let square = twice * twice * 0.25;
  let small = twice * (1.0 + square * (0.33333334 + square * (0.2 + square * (0.14285715 + square * (0.11111111 + square * (0.09090909 + square * 0.07692308))))));
  return select(log(x + 1.0), small, x >= -0.5 && x <= 1.0);
}

fn _pow(x: f32, y: f32) -> f32 {
  let whole = y == trunc(y);
  let base = select(x, abs(x), whole);
  let near_one = base > 0.5 && base < 2.0;
  var power = _pow_or_zero(base, y);
  if whole && abs(y) <= select(128.0, 16.0, near_one) {
    var product = 1.0;
    var square = base;
    for (var bits = u32(abs(y)); bits > 0u; bits >>= 1u) {
      product *= select(1.0, square, (bits & 1u) == 1u);
      square *= square;
    }
    power = select(product, select(power, 1.0 / product, product >= 1.1754944e-38 || base == 0.0), y < 0.0);
  } else if near_one && abs(y) > 16.0 {
    power = exp2(y * min(_log1p(base - 1.0) * 1.442695, 1.0));
  }
  let odd = whole && y * 0.5 > floor(y * 0.5);
  return select(power, bitcast<f32>(bitcast<u32>(power) | (bitcast<u32>(x) & 0x80000000u)), odd);
}

fn _smoothstep(edge0: f32, edge1: f32, x: f32) -> f32 {
  let t = clamp((x - edge0) / (edge1 - edge0), 0.0, 1.0);
  return t * t * (3.0 - t * 2.0);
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
