struct Varyings {
  @invariant @builtin(position) position: vec4f,
  @location(0) @interpolate(flat) uv: vec2f,
  @location(1) @interpolate(flat) layer: u32,
}

struct Targets {
  @location(0) color: vec4f,
  @location(1) tally: vec4u,
  @builtin(frag_depth) depth: f32,
}

@group(0) @binding(0) var layers: texture_2d_array<f32>;
@group(0) @binding(1) var volume: texture_3d<f32>;
@group(0) @binding(2) var sky: texture_cube<f32>;
@group(0) @binding(3) var counts: texture_2d<u32>;
@group(0) @binding(4) var offsets: texture_3d<i32>;
@group(0) @binding(5) var shadow: texture_depth_2d;
@group(0) @binding(6) var cascades: texture_depth_2d_array;
@group(0) @binding(7) var around: texture_depth_cube;
@group(0) @binding(8) var linear: sampler;
@group(0) @binding(9) var nearer: sampler_comparison;

fn load_clamped(source: texture_depth_2d, at: vec2i) -> f32 {
  return textureLoad(source, min(vec2u(max(at, vec2i())), textureDimensions(source) - 1u), 0);
}

fn size_clamped(source: texture_2d_array<f32>, level: i32) -> vec2u {
  let nearest = min(u32(max(level, 0)), textureNumLevels(source) - 1u);
  return textureDimensions(source, nearest);
}

fn load_clamped_1(source: texture_2d<u32>, at: vec2u, level: u32) -> vec4u {
  let nearest = min(level, textureNumLevels(source) - 1u);
  return textureLoad(source, min(at, textureDimensions(source, nearest) - 1u), nearest);
}

fn load_clamped_2(source: texture_3d<i32>, at: vec3i) -> vec4i {
  return textureLoad(source, min(vec3u(max(at, vec3i())), textureDimensions(source) - 1u), 0);
}

@vertex
fn vs(@location(0) corner: vec3f, @builtin(instance_index) instance: u32) -> Varyings {
  let lift = textureSampleLevel(layers, linear, corner.xy, instance, 1.0).x;
  return Varyings(vec4f(corner, 1.0 + lift), corner.xy, instance);
}

@fragment
fn fs(input: Varyings, @builtin(front_facing) front: bool) -> Targets {
  let uv = input.uv;
  let layer = input.layer;
  let direction = vec3f(uv, 1.0);
  let lit = textureSampleCompare(shadow, nearer, uv, 0.5) + textureSampleCompareLevel(shadow, nearer, uv, 0.5) + textureSampleCompareLevel(cascades, nearer, uv, layer, 0.5) + textureSampleCompareLevel(around, nearer, direction, 0.5) + load_clamped(shadow, vec2i(uv));
  let color = textureSampleBias(layers, linear, uv, layer, 0.5) + textureSample(volume, linear, direction) + textureSampleGrad(sky, linear, direction, dpdx(direction), dpdy(direction));
  let sizes = vec4u(size_clamped(layers, 1), textureNumLayers(layers), textureDimensions(sky).x);
  let texels = load_clamped_1(counts, vec2u(uv), layer) + vec4u(load_clamped_2(offsets, vec3i(direction)));
  return Targets(color * lit, sizes + texels, select(1.0, input.position.z, front));
}
