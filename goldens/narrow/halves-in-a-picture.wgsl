@group(0) @binding(0) var<uniform> look: array<vec4u, 4>;

fn f32_to_f16(x: f32) -> f32 {
  let sign_bit = bitcast<u32>(x) & 0x80000000u;
  let magnitude = bitcast<u32>(x) & 0x7fffffffu;
  let normal = (magnitude + 4095u + ((magnitude >> 13u) & 1u)) & 0xffffe000u;
  let subnormal = bitcast<u32>(round(bitcast<f32>(min(magnitude, 0x38800000u)) * 16777216.0) * 5.9604645e-8);
  let rounded = select(select(0x7fc00000u, 0x7f800000u, magnitude < 0x7f800001u), select(normal, subnormal, magnitude < 0x38800000u), normal < 0x47800000u);
  return bitcast<f32>(rounded | sign_bit);
}

fn f16_from_bits(x: u32) -> f32 {
  let magnitude = x & 32767u;
  let subnormal = bitcast<u32>(f32(i32(magnitude)) * 5.9604645e-8);
  let normal = (magnitude << 13u) + select(0x70000000u, 0x38000000u, magnitude < 31744u);
  return bitcast<f32>(select(normal, subnormal, magnitude < 1024u) | ((x & 32768u) << 16u));
}

fn look_load_f16(at: u32) -> f32 {
  let word = look[at / 16u][at / 4u % 4u];
  return f16_from_bits(word >> ((at % 4u * 8u) & 31u));
}

fn u8_from_bits(x: u32) -> i32 {
  return i32(x) & 255;
}

fn look_load_u8(at: u32) -> i32 {
  let word = look[at / 16u][at / 4u % 4u];
  return u8_from_bits(word >> ((at % 4u * 8u) & 31u));
}

fn look_load_vec3h(at: u32) -> vec3f {
  var value: vec3f;
  value.x = look_load_f16(at);
  value.y = look_load_f16(at + 2u);
  value.z = look_load_f16(at + 4u);
  return value;
}

fn vec3_to_f16(x: vec3f) -> vec3f {
  return vec3f(f32_to_f16(x.x), f32_to_f16(x.y), f32_to_f16(x.z));
}

fn look_load_f32(at: u32) -> f32 {
  let word = look[at / 16u][at / 4u % 4u];
  return bitcast<f32>(word);
}

@fragment
fn fs(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let shade = f32_to_f16(f32_to_f16(position.x) * look_load_f16(0u));
  let level = look_load_u8(u32(position.y) % 2u * 16u + 16u);
  return vec4f(vec3_to_f16(look_load_vec3h(8u) * shade), f32(level) / 256.0 + look_load_f32(48u));
}
