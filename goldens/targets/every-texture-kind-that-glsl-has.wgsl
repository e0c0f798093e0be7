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
  let lit = textureSampleCompare(shadow, nearer, uv, 0.5) + textureSampleCompareLevel(shadow, nearer, uv, 0.5) + textureSampleCompareLevel(cascades, nearer, uv, layer, 0.5) + textureSampleCompareLevel(around, nearer, direction, 0.5) + textureLoad(shadow, vec2i(uv), 0);
  let color = textureSampleBias(layers, linear, uv, layer, 0.5) + textureSample(volume, linear, direction) + textureSampleGrad(sky, linear, direction, dpdx(direction), dpdy(direction));
  let sizes = vec4u(textureDimensions(layers, 1), textureNumLayers(layers), textureDimensions(sky).x);
  let texels = textureLoad(counts, vec2u(uv), layer) + vec4u(textureLoad(offsets, vec3i(direction), 0));
  return Targets(color * lit, sizes + texels, select(1.0, input.position.z, front));
}
