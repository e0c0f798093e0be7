struct Scene {
  model: mat4x4f,
  viewProjection: mat4x4f,
  sunViewProjection: mat4x4f,
  toSun: vec3f,
  depthBias: f32,
  baseColor: vec3f,
  shadowTexel: f32,
}

struct Varyings {
  @builtin(position) clip: vec4f,
  @location(0) normal: vec3f,
  @location(1) sunClip: vec4f,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var shadowMap: texture_depth_2d;
@group(0) @binding(2) var shadowSampler: sampler_comparison;
@group(0) @binding(3) var skyLight: texture_cube<f32>;
@group(0) @binding(4) var skySampler: sampler;

@vertex
fn vs(@location(0) position: vec3f, @location(1) normal: vec3f) -> Varyings {
  let world = scene.model * vec4f(position, 1.0);
  let rotation = mat3x3f(scene.model[0].xyz, scene.model[1].xyz, scene.model[2].xyz);
  return Varyings(scene.viewProjection * world, rotation * normal, scene.sunViewProjection * world);
}

fn sunVisibility(sunClip: vec4f) -> f32 {
  let projected = sunClip.xyz / sunClip.w;
  let uv = projected.xy * vec2f(0.5, -0.5) + vec2f(0.5);
  var visible = 0.0;
  for (var y = -1; y <= 1; y++) {
    for (var x = -1; x <= 1; x++) {
      let tap = uv + vec2f(f32(x), f32(y)) * scene.shadowTexel;
      visible += textureSampleCompare(shadowMap, shadowSampler, tap, projected.z - scene.depthBias);
    }
  }
  let onMap = all(uv >= vec2f(0.0)) && all(uv <= vec2f(1.0));
  return select(1.0, visible / 9.0, onMap);
}

@fragment
fn fs(surface: Varyings) -> @location(0) vec4f {
  let normal = _normalize_vec3(surface.normal);
  let ambient = textureSample(skyLight, skySampler, normal).xyz;
  let sun = max(dot(normal, scene.toSun), 0.0) * sunVisibility(surface.sunClip);
  return vec4f(scene.baseColor * (ambient * 0.3 + vec3f(sun)), 1.0);
}

fn _unit_vec3(v: vec3f) -> f32 {
  let largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _normalize_vec3(v: vec3f) -> vec3f {
  return normalize(v * bitcast<f32>(0x7f000000u - bitcast<u32>(_unit_vec3(v))));
}
