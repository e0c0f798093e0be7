"use typeshade";

declare const shadow: texture_depth_2d;
declare const cascades: texture_depth_2d_array;
declare const nearer: sampler_comparison;
declare const layers: texture_2d_array<f32>;
declare const volume: texture_3d<f32>;
declare const soft: sampler;

@fragment
export function lit(@location(0) at: vec3): vec4 {
  const paint = textureSampleLevel(layers, soft, at.xy, 1, 0, vec2i(1, -2));
  const fog = textureSampleBias(volume, soft, at, 1, vec3i(-1, 1, 1));
  return paint * fog * vec4(
    textureSampleCompare(shadow, nearer, at.xy, at.z, vec2i(1, 0)),
    textureSampleCompareLevel(shadow, nearer, at.xy, at.z, vec2i(-1, 0)),
    textureSampleCompare(cascades, nearer, at.xy, 2, at.z, vec2i(0, 1)),
    textureSampleCompareLevel(cascades, nearer, at.xy, 2, at.z, vec2i(0, -1)),
  );
}
