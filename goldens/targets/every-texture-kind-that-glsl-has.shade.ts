"use typeshade";

declare const layers: texture_2d_array<f32>;
declare const volume: texture_3d<f32>;
declare const sky: texture_cube<f32>;
declare const counts: texture_2d<u32>;
declare const offsets: texture_3d<i32>;
declare const shadow: texture_depth_2d;
declare const cascades: texture_depth_2d_array;
declare const around: texture_depth_cube;
declare const linear: sampler;
declare const nearer: sampler_comparison;

interface Varyings {
  position: builtin<"position", { invariant: true }>;
  uv: location<0, vec2, { interpolate: "flat" }>;
  layer: location<1, u32>;
}

@vertex
export function vs(@location(0) corner: vec3, @builtin("instance_index") instance: u32): Varyings {
  const lift = textureSampleLevel(layers, linear, corner.xy, instance, 1.0).x;
  return { position: vec4(corner, 1.0 + lift), uv: corner.xy, layer: instance };
}

interface Targets {
  color: location<0, vec4>;
  tally: location<1, vec4u>;
  depth: builtin<"frag_depth">;
}

@fragment
export function fs(input: Varyings, @builtin("front_facing") front: bool): Targets {
  const { uv, layer } = input;
  const direction = vec3(uv, 1.0);
  const lit =
    textureSampleCompare(shadow, nearer, uv, 0.5) +
    textureSampleCompareLevel(shadow, nearer, uv, 0.5) +
    textureSampleCompareLevel(cascades, nearer, uv, layer, 0.5) +
    textureSampleCompareLevel(around, nearer, direction, 0.5) +
    textureLoad(shadow, vec2i(uv), 0);
  const color =
    textureSampleBias(layers, linear, uv, layer, 0.5) +
    textureSample(volume, linear, direction) +
    textureSampleGrad(sky, linear, direction, dpdx(direction), dpdy(direction));
  const sizes = vec4u(textureDimensions(layers, 1), textureNumLayers(layers), textureDimensions(sky).x);
  const texels = textureLoad(counts, vec2u(uv), layer) + vec4u(textureLoad(offsets, vec3i(direction), 0));
  return { color: color * lit, tally: sizes + texels, depth: front ? input.position.z : 1.0 };
}
