"use typeshade";

declare const photo: texture_2d<f32>;

// Most of these loads lie outside the texture, and the second is at a level that it lacks.
@fragment
export function paint(@builtin("position") at: vec4): vec4 {
  const texel = vec2i(at.xy) - 20;
  const level = i32(at.x) % 9 - 2;
  return vec4(textureLoad(photo, texel, 0).xy, textureLoad(photo, texel, level).z, 1);
}
