requires readonly_and_readwrite_storage_textures;

@group(0) @binding(0) var samples: texture_multisampled_2d<u32>;
@group(0) @binding(1) var layers: texture_storage_2d_array<rgba32float, read>;
@group(0) @binding(2) var row: texture_1d<i32>;
@group(0) @binding(3) var bytes: texture_storage_2d<rgba8uint, write>;
@group(0) @binding(4) var shorts: texture_storage_2d<rgba16sint, write>;
@group(0) @binding(5) var colors: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(6) var halves: texture_storage_2d<rgba16float, write>;

fn load_clamped(source: texture_storage_2d_array<rgba32float, read>, at: vec2u, layer: u32) -> vec4f {
  return textureLoad(source, min(at, textureDimensions(source) - 1u), min(layer, textureNumLayers(source) - 1u));
}

fn load_clamped_1(source: texture_multisampled_2d<u32>, at: vec2u, index: u32) -> vec4u {
  return textureLoad(source, min(at, textureDimensions(source) - 1u), min(index, textureNumSamples(source) - 1u));
}

fn load_clamped_2(source: texture_1d<i32>, at: u32) -> vec4i {
  return textureLoad(source, min(at, textureDimensions(source) - 1u), 0);
}

fn store_bytes(at: vec2u, texel: vec4u) {
  if all(at < textureDimensions(bytes)) {
    textureStore(bytes, at, clamp(texel, vec4u(0u), vec4u(255u)));
  }
}

fn store_shorts(at: vec2u, texel: vec4i) {
  if all(at < textureDimensions(shorts)) {
    textureStore(shorts, at, clamp(texel, vec4i(-32768), vec4i(32767)));
  }
}

fn store_colors(at: vec2u, texel: vec4f) {
  if all(at < textureDimensions(colors)) {
    textureStore(colors, at, round(texel * 255.0) / 255.0);
  }
}

fn paint_colors(at: vec2u, color: vec4f) {
  store_colors(at, color);
}

fn store_halves(at: vec2u, texel: vec4f) {
  let held = clamp(texel, vec4f(-65504.0), vec4f(65504.0));
  let spacing = max(bitcast<vec4u>(held) & vec4u(0x7f800000u), vec4u(0x38800000u)) - 0x5000000u;
  if all(at < textureDimensions(halves)) {
    textureStore(halves, at, round(held * bitcast<vec4f>(vec4u(0x7f000000u) - spacing)) * bitcast<vec4f>(spacing));
  }
}

@compute @workgroup_size(8, 8)
fn convert(@builtin(global_invocation_id) id: vec3u) {
  let color = load_clamped(layers, id.xy, id.z);
  store_bytes(id.xy, load_clamped_1(samples, id.xy, id.z));
  store_shorts(id.xy, load_clamped_2(row, id.x));
  paint_colors(id.xy, color);
  store_halves(id.xy, color);
}
