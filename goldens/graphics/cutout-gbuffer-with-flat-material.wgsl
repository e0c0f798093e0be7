struct Camera {
  view: mat4x4f,
  projection: mat4x4f,
}

struct Material {
  tint: vec3f,
  cutoff: f32,
}

struct Palette {
  materials: array<Material, 4>,
}

struct Varyings {
  @builtin(position) clip: vec4f,
  @location(0) viewNormal: vec3f,
  @location(1) uv: vec2f,
  @location(2) @interpolate(flat) material: u32,
  @location(3) viewDepth: f32,
}

struct GBuffer {
  @location(0) albedo: vec4f,
  @location(1) normalAndDepth: vec4f,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<uniform> palette: Palette;
@group(0) @binding(2) var leafMap: texture_2d<f32>;
@group(0) @binding(3) var leafSampler: sampler;

@vertex
fn vs(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f, @builtin(instance_index) instance: u32) -> Varyings {
  let spot = vec3f(f32(instance % 8u), 0.0, f32(instance / 8u)) * 2.0;
  let inView = camera.view * vec4f(position + spot, 1.0);
  let turned = camera.view * vec4f(normal, 0.0);
  return Varyings(camera.projection * inView, turned.xyz, uv, instance & 3u, -inView.z);
}

fn cutOut(alpha: f32, cutoff: f32) {
  if alpha < cutoff {
    discard;
  }
}

@fragment
fn fs(leaf: Varyings, @builtin(front_facing) isFront: bool) -> GBuffer {
  let texel = textureSample(leafMap, leafSampler, leaf.uv);
  let material = palette.materials[leaf.material];
  cutOut(texel.w, material.cutoff);
  let normal = _normalize_vec3(select(-leaf.viewNormal, leaf.viewNormal, isFront));
  return GBuffer(vec4f(texel.xyz * material.tint, f32(leaf.material) / 3.0), vec4f(normal * 0.5 + vec3f(0.5), leaf.viewDepth));
}

fn _unit_vec3(v: vec3f) -> f32 {
  let largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _normalize_vec3(v: vec3f) -> vec3f {
  return normalize(v * bitcast<f32>(0x7f000000u - bitcast<u32>(_unit_vec3(v))));
}
