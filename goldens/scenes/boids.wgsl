struct Boid {
  position: vec2f,
  velocity: vec2f,
}

struct Dart {
  @builtin(position) clip: vec4f,
  @location(0) colour: vec3f,
}

const OUTLINE = array<vec2f, 3>(vec2f(0.07, 0.0), vec2f(-0.035, 0.028), vec2f(-0.035, -0.028));

@group(0) @binding(0) var<storage, read> boids: array<Boid>;

@vertex
fn place(@builtin(vertex_index) corner: u32, @builtin(instance_index) number: u32) -> Dart {
  let boid = boids[number];
  let ahead = _normalize_vec2(boid.velocity);
  let offset = ahead * OUTLINE[corner].x + vec2f(-ahead.y, ahead.x) * OUTLINE[corner].y;
  let tint = vec3f(0.6 + 0.4 * ahead.x, 0.6 + 0.4 * ahead.y, 0.7 - 0.3 * ahead.x);
  return Dart(vec4f(boid.position + offset, 0.0, 1.0), select(tint * 0.8, vec3f(1.0), corner == 0u));
}

@fragment
fn paint(dart: Dart) -> @location(0) vec4f {
  return vec4f(dart.colour, 1.0);
}

fn _unit_vec2(v: vec2f) -> f32 {
  let largest = max(abs(v.x), abs(v.y));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _normalize_vec2(v: vec2f) -> vec2f {
  return normalize(v * bitcast<f32>(0x7f000000u - bitcast<u32>(_unit_vec2(v))));
}
