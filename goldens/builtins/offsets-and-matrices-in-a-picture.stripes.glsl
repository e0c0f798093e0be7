#version 300 es
precision highp float;
precision highp int;

struct frexp_result_vec3 {
  vec3 fract;
  ivec3 exp;
};

struct modf_result_vec3 {
  vec3 fract;
  vec3 whole;
};

uniform highp sampler2D photo;

uniform float _target_height;
layout(location = 0) out vec4 _target0;

uint _uint(float x) {
  return isnan(x) ? 0u : uint(clamp(x, 0.0, 4294967040.0));
}

mat3 _divide_mat3_f32(mat3 m, float divisor) {
  return mat3(m[0] / divisor, m[1] / divisor, m[2] / divisor);
}

float _fraction(float x) {
  uint bits = floatBitsToUint(x);
  return mix(uintBitsToFloat((bits & 0x807fffffu) | 0x3f000000u), x, ((bits >> 23u) & 255u) == 0u);
}

int _exponent(float x) {
  uint biased = (floatBitsToUint(x) >> 23u) & 255u;
  return ((0) * int((biased == 0u)) + (int(biased) - 126) * int(!(biased == 0u)));
}

frexp_result_vec3 _frexp_vec3(vec3 x) {
  return frexp_result_vec3(vec3(_fraction(x.x), _fraction(x.y), _fraction(x.z)), ivec3(_exponent(x.x), _exponent(x.y), _exponent(x.z)));
}

mat3 _inverse_mat3(mat3 m) {
  float cofactor = m[1].y * m[2].z - m[1].z * m[2].y;
  float cofactor_1 = -(m[0].y * m[2].z - m[0].z * m[2].y);
  float cofactor_2 = m[0].y * m[1].z - m[0].z * m[1].y;
  float cofactor_3 = -(m[1].x * m[2].z - m[1].z * m[2].x);
  float cofactor_4 = m[0].x * m[2].z - m[0].z * m[2].x;
  float cofactor_5 = -(m[0].x * m[1].z - m[0].z * m[1].x);
  float cofactor_6 = m[1].x * m[2].y - m[1].y * m[2].x;
  float cofactor_7 = -(m[0].x * m[2].y - m[0].y * m[2].x);
  float cofactor_8 = m[0].x * m[1].y - m[0].y * m[1].x;
  float divisor = m[0].x * cofactor + m[0].y * cofactor_3 + m[0].z * cofactor_6;
  return mat3(vec3(cofactor / divisor, cofactor_1 / divisor, cofactor_2 / divisor), vec3(cofactor_3 / divisor, cofactor_4 / divisor, cofactor_5 / divisor), vec3(cofactor_6 / divisor, cofactor_7 / divisor, cofactor_8 / divisor));
}

mat2x3 _outer_product_vec3_vec2(vec3 column, vec2 row) {
  return mat2x3(vec3(column.x * row.x, column.y * row.x, column.z * row.x), vec3(column.x * row.y, column.y * row.y, column.z * row.y));
}

modf_result_vec3 _modf_vec3(vec3 x) {
  float whole = trunc(x.x);
  float whole_1 = trunc(x.y);
  float whole_2 = trunc(x.z);
  return modf_result_vec3(vec3(x.x - whole, x.y - whole_1, x.z - whole_2), vec3(whole, whole_1, whole_2));
}

vec4 stripes(vec4 position) {
  vec2 uv = position.xy / 64.0;
  mat3 turn = _divide_mat3_f32(mat3(vec3(2.0, uv.x, 0.0), vec3(uv.y, 1.0, 0.25), vec3(0.5, 0.0, 3.0)), 1.0 + uv.x);
  frexp_result_vec3 parts = _frexp_vec3(vec3(uv * 9.0, -position.x));
  vec3[8] colours = vec3[8](textureOffset(photo, uv, ivec2(-3, 0)).xyz, textureOffset(photo, uv, ivec2(2, 1), -1.0).xyz, textureLodOffset(photo, uv, 0.0, ivec2(1, -2)).xyz, textureGradOffset(photo, uv, vec2(0.0), vec2(0.0), ivec2(-8, 7)).xyz, abs(_inverse_mat3(turn) * vec3(0.2, 0.3, 0.4)), _outer_product_vec3_vec2(vec3(uv, 0.5), uv) * vec2(0.5), abs(parts.fract) * 0.5 + vec3(parts.exp) / 16.0, _modf_vec3(vec3(uv * 3.0, 0.5)).fract);
  return vec4(colours[_uint(position.y / 4.0) % 8u], 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = stripes(_position);
}
