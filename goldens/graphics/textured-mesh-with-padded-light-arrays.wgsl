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
  let direction = normalize(toLamp);
  let halfway = normalize(direction + normalize(transforms.eye - world));
  let diffuse = max(dot(normal, direction), 0.0);
  let specular = pow(max(dot(normal, halfway), 0.0001), transforms.shininess);
  let falloff = saturate(1.0 - length(toLamp) / lamp.range);
  return lamp.color * (albedo * diffuse + vec3f(specular)) * falloff;
}

@fragment
fn fs(surface: Varyings) -> @location(0) vec4f {
  let albedo = textureSample(albedoMap, albedoSampler, surface.uv);
  let normal = normalize(surface.normal);
  let count = min(lighting.count, MAX_LIGHTS);
  var color = albedo.xyz * lighting.ambient;
  for (var i = 0u; i < count; i++) {
    color += shine(lighting.lamps[i], surface.world, normal, albedo.xyz) * lighting.dimmers[i].v;
  }
  return vec4f(color, albedo.w);
}
