@group(0) @binding(0) var photo: texture_2d<f32>;

fn load_clamped(source: texture_2d<f32>, at: vec2i) -> vec4f {
  return textureLoad(source, min(vec2u(max(at, vec2i())), textureDimensions(source) - 1u), 0);
}

fn load_clamped_1(source: texture_2d<f32>, at: vec2i, level: i32) -> vec4f {
  let nearest = min(u32(max(level, 0)), textureNumLevels(source) - 1u);
  return textureLoad(source, min(vec2u(max(at, vec2i())), textureDimensions(source, nearest) - 1u), nearest);
}

@fragment
fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let texel = vec2i(at.xy) - 20;
  let level = i32(at.x) % 9 - 2;
  return vec4f(load_clamped(photo, texel).xy, load_clamped_1(photo, texel, level).z, 1.0);
}
