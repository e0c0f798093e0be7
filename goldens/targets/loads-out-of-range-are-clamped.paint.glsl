#version 300 es
precision highp float;
precision highp int;

uniform highp sampler2D photo;
uniform highp int _levels_photo;

uniform float _target_height;
layout(location = 0) out vec4 _target0;

uint _countOneBits(uint x) {
  uint n = uint(x) - ((uint(x) >> 1) & 0x55555555u);
  n = (n & 0x33333333u) + ((n >> 2) & 0x33333333u);
  return uint((((n + (n >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24);
}

uint _countLeadingZeros(uint x) {
  uint n = uint(x);
  for (int step = 1; step < 32; step *= 2) n |= n >> step;
  return uint(_countOneBits(~n));
}

uint _firstLeadingBit(uint x) {
  return uint(31u - _countLeadingZeros(uint(x < uint(0) ? ~x : x)));
}

int _int(float x) {
  return isnan(x) ? 0 : int(clamp(x, -2147483648.0, 2147483520.0));
}

ivec2 _int(vec2 x) {
  return ivec2(_int(x.x), _int(x.y));
}

int _irem(int a, int b) {
  return b == 0 || b == -1 ? 0 : a - b * (a / b);
}

vec4 load_clamped_photo(ivec2 at) {
  return texelFetch(photo, ivec2(min(uvec2(max(at, ivec2(0))), uvec2(textureSize(photo, 0)) - 1u)), 0);
}

vec4 load_clamped_photo_1(ivec2 at, int level) {
  uvec2 size = uvec2(textureSize(photo, 0));
  uint nearest = min(min(uint(max(level, 0)), uint(_levels_photo) - 1u), _firstLeadingBit(max(size.x, size.y)));
  return texelFetch(photo, ivec2(min(uvec2(max(at, ivec2(0))), uvec2(textureSize(photo, int(nearest))) - 1u)), int(nearest));
}

vec4 paint(vec4 at) {
  ivec2 texel = _int(at.xy) - 20;
  int level = _irem(_int(at.x), 9) - 2;
  return vec4(load_clamped_photo(texel).xy, load_clamped_photo_1(texel, level).z, 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = paint(_position);
}
