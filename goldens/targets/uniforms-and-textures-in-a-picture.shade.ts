"use typeshade";

// Every stripe shows another part of a uniform, so a wrong offset on any target shows.

interface Knob {
  level: f32;
}

interface Panel {
  gain: f32;
  bands: array<f32, 3>;
  knob: Knob;
  after: f32;
  grid: array<array<vec2, 2>, 2>;
  tint: vec3;
  packed: f32;
  knobs: array<Knob, 2>;
  turn: mat3;
}

declare const panel: uniform<Panel>;
declare const weights: uniform<array<vec2, 2>>;
declare const photo: texture_2d<f32>;
declare const smooth: sampler;

function stripe(whole: Panel, n: u32): f32 {
  const parts: array<f32, 8> = [
    whole.gain,
    panel.bands[n % 3],
    whole.knob.level,
    panel.after,
    whole.grid[1][n % 2].y,
    panel.packed,
    panel.knobs[1].level,
    panel.turn[n % 3].y,
  ];
  return parts[n % 8];
}

function look(image: texture_2d<f32>, how: sampler, uv: vec2): vec4 {
  return textureSample(image, how, uv);
}

@fragment
export function fs(@builtin("position") position: vec4): vec4 {
  const n = u32(position.x) / 8;
  const size = textureDimensions(photo);
  const filtered = look(photo, smooth, position.xy / 200.0);
  const texel = textureLoad(photo, (vec2u(position.xy) / 16) % size, 0);
  const blue = position.y < 128.0 ? texel.z : weights[n % 2].y * panel.tint.z;
  return vec4(stripe(panel, n), filtered.y, blue, 1.0);
}
