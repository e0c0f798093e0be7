struct _Pad16_f32 {
  @size(16) v: f32,
}

struct Knob {
  level: f32,
}

struct _Pad16_vec2 {
  @size(16) v: vec2f,
}

struct _Pad16_Knob {
  @size(16) v: Knob,
}

struct Panel_1 {
  gain: f32,
  @align(16) bands: array<_Pad16_f32, 3>,
  knob: Knob,
  @align(16) after: f32,
  @align(16) grid: array<array<_Pad16_vec2, 2>, 2>,
  tint: vec3f,
  packed: f32,
  knobs: array<_Pad16_Knob, 2>,
  turn: mat3x3f,
}

struct Panel {
  gain: f32,
  bands: array<f32, 3>,
  knob: Knob,
  after: f32,
  grid: array<array<vec2f, 2>, 2>,
  tint: vec3f,
  packed: f32,
  knobs: array<Knob, 2>,
  turn: mat3x3f,
}

@group(0) @binding(0) var<uniform> panel: Panel_1;
@group(0) @binding(1) var<uniform> weights: array<_Pad16_vec2, 2>;
@group(0) @binding(2) var photo: texture_2d<f32>;
@group(0) @binding(3) var smooth_: sampler;

fn unpad_array_f32_3(padded: array<_Pad16_f32, 3>) -> array<f32, 3> {
  var plain: array<f32, 3>;
  for (var i = 0; i < 3; i++) {
    plain[i] = padded[i].v;
  }
  return plain;
}

fn unpad_array_vec2_2(padded: array<_Pad16_vec2, 2>) -> array<vec2f, 2> {
  var plain: array<vec2f, 2>;
  for (var i = 0; i < 2; i++) {
    plain[i] = padded[i].v;
  }
  return plain;
}

fn unpad_array_array_vec2_2_2(padded: array<array<_Pad16_vec2, 2>, 2>) -> array<array<vec2f, 2>, 2> {
  var plain: array<array<vec2f, 2>, 2>;
  for (var i = 0; i < 2; i++) {
    plain[i] = unpad_array_vec2_2(padded[i]);
  }
  return plain;
}

fn unpad_array_Knob_2(padded: array<_Pad16_Knob, 2>) -> array<Knob, 2> {
  var plain: array<Knob, 2>;
  for (var i = 0; i < 2; i++) {
    plain[i] = padded[i].v;
  }
  return plain;
}

fn unpad_Panel(padded: Panel_1) -> Panel {
  return Panel(padded.gain, unpad_array_f32_3(padded.bands), padded.knob, padded.after, unpad_array_array_vec2_2_2(padded.grid), padded.tint, padded.packed, unpad_array_Knob_2(padded.knobs), padded.turn);
}

fn load_clamped(source: texture_2d<f32>, at: vec2u) -> vec4f {
  return textureLoad(source, min(at, textureDimensions(source) - 1u), 0);
}

fn stripe(whole: Panel, n: u32) -> f32 {
  let parts = array<f32, 8>(whole.gain, panel.bands[n % 3u].v, whole.knob.level, panel.after, whole.grid[1][n % 2u].y, panel.packed, panel.knobs[1].v.level, panel.turn[n % 3u].y);
  return parts[n % 8u];
}

fn look(image: texture_2d<f32>, how: sampler, uv: vec2f) -> vec4f {
  return textureSample(image, how, uv);
}

@fragment
fn fs(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let n = u32(position.x) / 8u;
  let size = textureDimensions(photo);
  let filtered = look(photo, smooth_, position.xy / 200.0);
  let texel = load_clamped(photo, vec2u(position.xy) / 16u % size);
  let blue = select(weights[n % 2u].v.y * panel.tint.z, texel.z, position.y < 128.0);
  return vec4f(stripe(unpad_Panel(panel), n), filtered.y, blue, 1.0);
}
