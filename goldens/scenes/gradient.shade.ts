"use typeshade";

// One triangle over the whole picture, with a `uv` that runs from 0 to 1 across it.

interface Corner {
  position: builtin<"position">;
  uv: vec2;
}

declare const time: uniform<f32>;

@vertex
export function cover(@builtin("vertex_index") index: u32): Corner {
  const uv = vec2(f32((index << 1) & 2), f32(index & 2));
  return { position: vec4(uv * 2 - 1, 0, 1), uv };
}

@fragment
export function paint(corner: Corner): vec4 {
  const rings = 0.5 + 0.5 * cos(40 * distance(corner.uv, vec2(0.5)) - TAU * time);
  return vec4(corner.uv, mix(0.3, 0.9, rings), 1);
}
