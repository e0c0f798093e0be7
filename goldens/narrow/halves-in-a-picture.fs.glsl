#version 300 es
precision highp float;
precision highp int;

layout(std140) uniform _block_look { uvec4[4] look; };

uniform float _target_height;
layout(location = 0) out vec4 _target0;

uint _uint(float x) {
  return isnan(x) ? 0u : uint(clamp(x, 0.0, 4294967040.0));
}

float f32_to_f16(float x) {
  uint sign_bit = floatBitsToUint(x) & 0x80000000u;
  uint magnitude = floatBitsToUint(x) & 0x7fffffffu;
  uint normal = (magnitude + 4095u + ((magnitude >> 13u) & 1u)) & 0xffffe000u;
  uint subnormal = floatBitsToUint(roundEven(uintBitsToFloat(min(magnitude, 0x38800000u)) * 16777216.0) * 5.9604645e-8);
  uint rounded = ((((subnormal) * uint((magnitude < 0x38800000u)) + (normal) * uint(!(magnitude < 0x38800000u)))) * uint((normal < 0x47800000u)) + (((0x7f800000u) * uint((magnitude < 0x7f800001u)) + (0x7fc00000u) * uint(!(magnitude < 0x7f800001u)))) * uint(!(normal < 0x47800000u)));
  return uintBitsToFloat(rounded | sign_bit);
}

float f16_from_bits(uint x) {
  uint magnitude = x & 32767u;
  uint subnormal = floatBitsToUint(float(int(magnitude)) * 5.9604645e-8);
  uint normal = (magnitude << 13u) + ((0x38000000u) * uint((magnitude < 31744u)) + (0x70000000u) * uint(!(magnitude < 31744u)));
  return uintBitsToFloat(((subnormal) * uint((magnitude < 1024u)) + (normal) * uint(!(magnitude < 1024u))) | ((x & 32768u) << 16u));
}

float look_load_f16(uint at) {
  uint word = look[at / 16u][at / 4u % 4u];
  return f16_from_bits(word >> (at % 4u * 8u));
}

int u8_from_bits(uint x) {
  return int(x) & 255;
}

int look_load_u8(uint at) {
  uint word = look[at / 16u][at / 4u % 4u];
  return u8_from_bits(word >> (at % 4u * 8u));
}

vec3 vec3_to_f16(vec3 x) {
  return vec3(f32_to_f16(x.x), f32_to_f16(x.y), f32_to_f16(x.z));
}

vec3 look_load_vec3h(uint at) {
  vec3 value = vec3(0.0);
  value.x = look_load_f16(at);
  value.y = look_load_f16(at + 2u);
  value.z = look_load_f16(at + 4u);
  return value;
}

float look_load_f32(uint at) {
  uint word = look[at / 16u][at / 4u % 4u];
  return uintBitsToFloat(word);
}

vec4 fs(vec4 position) {
  float shade = f32_to_f16(f32_to_f16(position.x) * look_load_f16(0u));
  int level = look_load_u8(_uint(position.y) % 2u * 16u + 16u);
  return vec4(vec3_to_f16(look_load_vec3h(8u) * shade), float(level) / 256.0 + look_load_f32(48u));
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
