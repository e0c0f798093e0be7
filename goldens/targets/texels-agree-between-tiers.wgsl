requires readonly_and_readwrite_storage_textures;

@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var heights: texture_storage_2d<r32float, read>;

fn load_clamped(source: texture_storage_2d<r32float, read>, at: vec2i) -> vec4f {
  return textureLoad(source, min(vec2u(max(at, vec2i())), textureDimensions(source) - 1u));
}

fn texel() -> vec4f {
  return load_clamped(heights, vec2i(0));
}
