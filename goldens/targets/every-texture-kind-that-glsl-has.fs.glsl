#version 300 es
precision highp float;
precision highp int;

struct Targets {
  vec4 color;
  uvec4 tally;
  float depth;
};

struct Varyings {
  vec4 position;
  vec2 uv;
  uint layer;
};

uniform highp sampler2DArray layers;
uniform highp int _levels_layers;
uniform highp sampler2DShadow shadow;
uniform highp sampler2DArrayShadow cascades;
uniform highp samplerCubeShadow around;
uniform highp sampler3D volume;
uniform highp samplerCube sky;
uniform highp sampler2D _sampler1_shadow;
uniform highp usampler2D counts;
uniform highp int _levels_counts;
uniform highp isampler3D offsets;

uniform float _target_height;
flat in vec2 _varying0; // uv
flat in uint _varying1; // layer
layout(location = 0) out vec4 _target0; // color
layout(location = 1) out uvec4 _target1; // tally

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

uint _uint(float x) {
  return isnan(x) ? 0u : uint(clamp(x, 0.0, 4294967040.0));
}

uvec2 _uint(vec2 x) {
  return uvec2(_uint(x.x), _uint(x.y));
}

ivec3 _int(vec3 x) {
  return ivec3(_int(x.x), _int(x.y), _int(x.z));
}

float load_clamped_shadow(ivec2 at) {
  return texelFetch(_sampler1_shadow, ivec2(min(uvec2(max(at, ivec2(0))), uvec2(textureSize(shadow, 0)) - 1u)), 0).x;
}

uvec2 size_clamped_layers(int level) {
  uvec2 size = uvec2(textureSize(layers, 0));
  uint nearest = min(min(uint(max(level, 0)), uint(_levels_layers) - 1u), _firstLeadingBit(max(size.x, size.y)));
  return uvec2(textureSize(layers, int(nearest)));
}

uvec4 load_clamped_counts(uvec2 at, uint level) {
  uvec2 size = uvec2(textureSize(counts, 0));
  uint nearest = min(min(level, uint(_levels_counts) - 1u), _firstLeadingBit(max(size.x, size.y)));
  return texelFetch(counts, ivec2(min(at, uvec2(textureSize(counts, int(nearest))) - 1u)), int(nearest));
}

ivec4 load_clamped_offsets(ivec3 at) {
  return texelFetch(offsets, ivec3(min(uvec3(max(at, ivec3(0))), uvec3(textureSize(offsets, 0)) - 1u)), 0);
}

Targets fs(Varyings input_, bool front) {
  vec2 uv = input_.uv;
  uint layer = input_.layer;
  vec3 direction = vec3(uv, 1.0);
  float lit = texture(shadow, vec3(uv, 0.5)) + textureLod(shadow, vec3(uv, 0.5), 0.0) + textureGrad(cascades, vec4(uv, layer, 0.5), vec2(0.0), vec2(0.0)) + textureGrad(around, vec4(direction, 0.5), vec3(0.0), vec3(0.0)) + load_clamped_shadow(_int(uv));
  vec4 color = texture(layers, vec3(uv, layer), 0.5) + texture(volume, direction) + textureGrad(sky, direction, dFdx(direction), -dFdy(direction));
  uvec4 sizes = uvec4(size_clamped_layers(1), uint(textureSize(layers, 0).z), uvec2(textureSize(sky, 0)).x);
  uvec4 texels = load_clamped_counts(_uint(uv), layer) + uvec4(load_clamped_offsets(_int(direction)));
  return Targets(color * lit, sizes + texels, front ? input_.position.z : 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  Targets _result = fs(Varyings(_position, _varying0, _varying1), gl_FrontFacing);
  _target0 = _result.color;
  _target1 = _result.tally;
  gl_FragDepth = _result.depth;
}
