@group(0) @binding(0) var shadow: texture_depth_2d;
@group(0) @binding(1) var cascades: texture_depth_2d_array;
@group(0) @binding(2) var nearer: sampler_comparison;
@group(0) @binding(3) var layers: texture_2d_array<f32>;
@group(0) @binding(4) var volume: texture_3d<f32>;
@group(0) @binding(5) var soft: sampler;

@fragment
fn lit(@location(0) at: vec3f) -> @location(0) vec4f {
  let paint = textureSampleLevel(layers, soft, at.xy, 1, 0.0, vec2i(1, -2));
  let fog = textureSampleBias(volume, soft, at, 1.0, vec3i(-1, 1, 1));
  return paint * fog * vec4f(textureSampleCompare(shadow, nearer, at.xy, at.z, vec2i(1, 0)), textureSampleCompareLevel(shadow, nearer, at.xy, at.z, vec2i(-1, 0)), textureSampleCompare(cascades, nearer, at.xy, 2, at.z, vec2i(0, 1)), textureSampleCompareLevel(cascades, nearer, at.xy, 2, at.z, vec2i(0, -1)));
}
