@group(0) @binding(0) var shadow: texture_depth_2d;
@group(0) @binding(1) var cascades: texture_depth_2d_array;
@group(0) @binding(2) var nearer: sampler_comparison;

@fragment
fn lit(@location(0) at: vec3f) -> @location(0) vec4f {
  return vec4f(textureSampleCompare(shadow, nearer, at.xy, at.z, vec2i(1, 0)), textureSampleCompareLevel(shadow, nearer, at.xy, at.z, vec2i(-1, 0)), textureSampleCompare(cascades, nearer, at.xy, 2, at.z, vec2i(0, 1)), textureSampleCompareLevel(cascades, nearer, at.xy, 2, at.z, vec2i(0, -1)));
}
