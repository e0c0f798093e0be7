"use typeshade";

declare const shadow: texture_depth_2d;
declare const cascades: texture_depth_2d_array;
declare const nearer: sampler_comparison;

@fragment
export function lit(@location(0) at: vec3): vec4 {
  return vec4(
    textureSampleCompare(shadow, nearer, at.xy, at.z, vec2i(1, 0)),
    textureSampleCompareLevel(shadow, nearer, at.xy, at.z, vec2i(-1, 0)),
    textureSampleCompare(cascades, nearer, at.xy, 2, at.z, vec2i(0, 1)),
    textureSampleCompareLevel(cascades, nearer, at.xy, 2, at.z, vec2i(0, -1)),
  );
}
