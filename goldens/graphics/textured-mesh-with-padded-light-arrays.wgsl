struct Transforms {
  model: mat4x4f,
  viewProjection: mat4x4f,
  normalMatrix: mat3x3f,
  eye: vec3f,
  shininess: f32,
}

struct _Pad16_f32 {
  @size(16) v: f32,
}

struct Lamp {
  position: vec3f,
  range: f32,
  color: vec3f,
}

struct _Pad16_vec2 {
  @size(16) v: vec2f,
}

struct Lighting {
  count: u32,
  @align(16) dimmers: array<_Pad16_f32, 4>,
  lamps: array<Lamp, 4>,
  uvScaleAndOffset: array<_Pad16_vec2, 2>,
  ambient: f32,
}

struct Vertex {
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) uv: vec2f,
}

struct Varyings {
  @builtin(position) clip: vec4f,
  @location(0) world: vec3f,
  @location(1) normal: vec3f,
  @location(2) uv: vec2f,
}

const MAX_LIGHTS: u32 = 4u;

@group(0) @binding(0) var<uniform> transforms: Transforms;
@group(0) @binding(1) var<uniform> lighting: Lighting;
@group(0) @binding(2) var albedoMap: texture_2d<f32>;
@group(0) @binding(3) var albedoSampler: sampler;

@vertex
fn vs(mesh: Vertex) -> Varyings {
  let world = transforms.model * vec4f(mesh.position, 1.0);
  return Varyings(transforms.viewProjection * world, world.xyz, transforms.normalMatrix * mesh.normal, mesh.uv * lighting.uvScaleAndOffset[0].v + lighting.uvScaleAndOffset[1].v);
}

fn shine(lamp: Lamp, world: vec3f, normal: vec3f, albedo: vec3f) -> vec3f {
  let toLamp = lamp.position - world;
  let direction = _normalize_vec3(toLamp);
  let halfway = _normalize_vec3(direction + _normalize_vec3(transforms.eye - world));
  let diffuse = max(dot(normal, direction), 0.0);
  let specular = _pow(max(dot(normal, halfway), 0.0001), transforms.shininess);
  let falloff = saturate(1.0 - _length_vec3(toLamp) / lamp.range);
  return lamp.color * (albedo * diffuse + vec3f(specular)) * falloff;
}

@fragment
fn fs(surface: Varyings) -> @location(0) vec4f {
  let albedo = textureSample(albedoMap, albedoSampler, surface.uv);
  let normal = _normalize_vec3(surface.normal);
  let count = min(lighting.count, MAX_LIGHTS);
  var color = albedo.xyz * lighting.ambient;
  for (var i = 0u; i < count; i++) {
    color += shine(lighting.lamps[i], surface.world, normal, albedo.xyz) * lighting.dimmers[i].v;
  }
  return vec4f(color, albedo.w);
}

fn _unit_vec3(v: vec3f) -> f32 {
  let largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _normalize_vec3(v: vec3f) -> vec3f {
  return normalize(v * bitcast<f32>(0x7f000000u - bitcast<u32>(_unit_vec3(v))));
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

fn _length_vec3(v: vec3f) -> f32 {
  let unit = _unit_vec3(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}
