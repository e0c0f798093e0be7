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

fn fit_rgba8uint(texel: vec4u) -> vec4u {
  return clamp(texel, vec4u(0u), vec4u(255u));
}

fn load_clamped_1(source: texture_multisampled_2d<u32>, at: vec2u, index: u32) -> vec4u {
  return textureLoad(source, min(at, textureDimensions(source) - 1u), min(index, textureNumSamples(source) - 1u));
}

fn fit_rgba16sint(texel: vec4i) -> vec4i {
  return clamp(texel, vec4i(-32768), vec4i(32767));
}

fn load_clamped_2(source: texture_1d<i32>, at: u32) -> vec4i {
  return textureLoad(source, min(at, textureDimensions(source) - 1u), 0);
}

fn fit_rgba8unorm(texel: vec4f) -> vec4f {
  return round(texel * 255.0) / 255.0;
}

fn fit_rgba16float(texel: vec4f) -> vec4f {
  let held = clamp(texel, vec4f(-65504.0), vec4f(65504.0));
  let spacing = max(bitcast<vec4u>(held) & vec4u(0x7f800000u), vec4u(0x38800000u)) - 0x5000000u;
  return round(held * bitcast<vec4f>(vec4u(0x7f000000u) - spacing)) * bitcast<vec4f>(spacing);
}

@compute @workgroup_size(8, 8)
fn convert(@builtin(global_invocation_id) id: vec3u) {
  let color = load_clamped(layers, id.xy, id.z);
  textureStore(bytes, id.xy, fit_rgba8uint(load_clamped_1(samples, id.xy, id.z)));
  textureStore(shorts, id.xy, fit_rgba16sint(load_clamped_2(row, id.x)));
  textureStore(colors, id.xy, fit_rgba8unorm(color));
  textureStore(halves, id.xy, fit_rgba16float(color));
}
