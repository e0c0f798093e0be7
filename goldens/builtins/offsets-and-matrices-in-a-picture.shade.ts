"use typeshade";

// Each stripe shows another builtin, so a wrong offset or cell on any target shows.

declare const photo: texture_2d<f32>;
declare const soft: sampler;

const LEFT = vec2i(-3, 0);

@fragment
export function stripes(@builtin("position") position: vec4): vec4 {
  const uv = position.xy / 64;
  const turn = mat3(2, uv.x, 0, uv.y, 1, 0.25, 0.5, 0, 3) / (1 + uv.x);
  const parts = frexp(vec3(uv * 9, -position.x));
  const colours = [
    textureSample(photo, soft, uv, LEFT).rgb,
    textureSampleBias(photo, soft, uv, -1, vec2i(2, 1)).rgb,
    textureSampleLevel(photo, soft, uv, 0, vec2i(1, -2)).rgb,
    textureSampleGrad(photo, soft, uv, vec2(0), vec2(0), vec2i(-8, 7)).rgb,
    abs(inverse(turn) * vec3(0.2, 0.3, 0.4)),
    outerProduct(vec3(uv, 0.5), uv) * vec2(0.5),
    abs(parts.fract) * 0.5 + vec3(parts.exp) / 16,
    modf(vec3(uv * 3, 0.5)).fract,
  ];
  return vec4(colours[u32(position.y / 4) % 8], 1);
}
