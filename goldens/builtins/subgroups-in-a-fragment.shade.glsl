#version 300 es
precision highp float;
precision highp int;

in vec3 _varying0; // colour
layout(location = 0) out vec4 _target0;

uint _countOneBits(uint x) {
  uint n = uint(x) - ((uint(x) >> 1) & 0x55555555u);
  n = (n & 0x33333333u) + ((n >> 2) & 0x33333333u);
  return uint((((n + (n >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24);
}

vec4 shade(vec3 colour, uint size, uint lane) {
  vec3 value = colour;
  vec3 mean = value / float(size);
  vec3 value_1 = vec3(1.0);
  float value_2 = colour.x + 1.0;
  vec3 before = value_1 * value_2;
  uvec4 value_3 = uvec4(uint(colour.y > 0.5), 0u, 0u, 0u);
  uint votes = _countOneBits(value_3.x);
  bool value_4 = true;
  return vec4(value_4 ? mean : before, float(votes));
}

void main() {
  _target0 = shade(_varying0, 1u, 0u);
}
