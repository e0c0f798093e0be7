#version 300 es
precision highp float;
precision highp int;

struct Hash {
  uint state;
};

const int[8] EDGES = int[8](0, 1, -1, 7, -7, 33, 2147483647, -2147483648);

uniform float _target_height;
layout(location = 0) out vec4 _target0;

uint _uint(float x) {
  return isnan(x) ? 0u : uint(clamp(x, 0.0, 4294967040.0));
}

uvec2 _uint(vec2 x) {
  return uvec2(_uint(x.x), _uint(x.y));
}

int _idiv(int a, int b) {
  return b == 0 || (b == -1 && a == -2147483648) ? a : a / b;
}

int _irem(int a, int b) {
  return b == 0 || b == -1 ? 0 : a - b * (a / b);
}

ivec2 _idiv(ivec2 a, ivec2 b) {
  return ivec2(_idiv(a.x, b.x), _idiv(a.y, b.y));
}

ivec2 _irem(ivec2 a, int b) {
  return ivec2(_irem(a.x, b), _irem(a.y, b));
}

uint _udiv(uint a, uint b) {
  return a / max(b, 1u);
}

uint _urem(uint a, uint b) {
  return a % max(b, 1u);
}

uvec2 _udiv(uvec2 a, uint b) {
  return uvec2(_udiv(a.x, b), _udiv(a.y, b));
}

int _int(float x) {
  return isnan(x) ? 0 : int(clamp(x, -2147483648.0, 2147483520.0));
}

ivec2 _int(vec2 x) {
  return ivec2(_int(x.x), _int(x.y));
}

int _countOneBits(int x) {
  uint n = uint(x) - ((uint(x) >> 1) & 0x55555555u);
  n = (n & 0x33333333u) + ((n >> 2) & 0x33333333u);
  return int((((n + (n >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24);
}

ivec2 _countOneBits(ivec2 x) {
  return ivec2(_countOneBits(x.x), _countOneBits(x.y));
}

uint _countOneBits(uint x) {
  uint n = uint(x) - ((uint(x) >> 1) & 0x55555555u);
  n = (n & 0x33333333u) + ((n >> 2) & 0x33333333u);
  return uint((((n + (n >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24);
}

int _countLeadingZeros(int x) {
  uint n = uint(x);
  for (int step = 1; step < 32; step *= 2) n |= n >> step;
  return int(_countOneBits(~n));
}

ivec2 _countLeadingZeros(ivec2 x) {
  return ivec2(_countLeadingZeros(x.x), _countLeadingZeros(x.y));
}

uint _countLeadingZeros(uint x) {
  uint n = uint(x);
  for (int step = 1; step < 32; step *= 2) n |= n >> step;
  return uint(_countOneBits(~n));
}

int _firstLeadingBit(int x) {
  return int(31u - _countLeadingZeros(uint(x < int(0) ? ~x : x)));
}

ivec2 _firstLeadingBit(ivec2 x) {
  return ivec2(_firstLeadingBit(x.x), _firstLeadingBit(x.y));
}

uint _countTrailingZeros(uint x) {
  return uint(_countOneBits(~uint(x) & (uint(x) - 1u)));
}

int _firstTrailingBit(int x) {
  return x == int(0) ? ~x : int(_countTrailingZeros(uint(x)));
}

ivec2 _firstTrailingBit(ivec2 x) {
  return ivec2(_firstTrailingBit(x.x), _firstTrailingBit(x.y));
}

uint _firstLeadingBit(uint x) {
  return uint(31u - _countLeadingZeros(uint(x < uint(0) ? ~x : x)));
}

uint _reverseBits(uint x) {
  uint n = uint(x);
  n = ((n >> 1) & 0x55555555u) | ((n & 0x55555555u) << 1);
  n = ((n >> 2) & 0x33333333u) | ((n & 0x33333333u) << 2);
  n = ((n >> 4) & 0x0f0f0f0fu) | ((n & 0x0f0f0f0fu) << 4);
  n = ((n >> 8) & 0x00ff00ffu) | ((n & 0x00ff00ffu) << 8);
  return uint((n >> 16) | (n << 16));
}

int _extractBits(int x, uint offset, uint count) {
  uint start = min(offset, 32u);
  uint width = min(count, 32u - start);
  return width == 0u ? int(0) : (x << (32u - start - width)) >> (32u - width);
}

ivec2 _extractBits(ivec2 x, uint offset, uint count) {
  return ivec2(_extractBits(x.x, offset, count), _extractBits(x.y, offset, count));
}

uint _insertBits(uint x, uint bits, uint offset, uint count) {
  uint start = min(offset, 32u);
  uint width = min(count, 32u - start);
  if (width == 0u) return x;
  uint mask = uint((0xffffffffu >> (32u - width)) << start);
  return (x & ~mask) | ((bits << start) & mask);
}

uint _extractBits(uint x, uint offset, uint count) {
  uint start = min(offset, 32u);
  uint width = min(count, 32u - start);
  return width == 0u ? uint(0) : (x << (32u - start - width)) >> (32u - width);
}

int _idot(ivec2 a, ivec2 b) {
  return a.x * b.x + a.y * b.y;
}

int _select(int otherwise, int then, bool condition) {
  return condition ? then : otherwise;
}

ivec2 _select(ivec2 otherwise, ivec2 then, bvec2 condition) {
  return ivec2(_select(otherwise.x, then.x, condition.x), _select(otherwise.y, then.y, condition.y));
}

uint _pack4x8unorm(vec4 v) {
  uvec4 bytes = uvec4(floor(0.5 + 255.0 * clamp(v, 0.0, 1.0))) << uvec4(0u, 8u, 16u, 24u);
  return bytes.x | bytes.y | bytes.z | bytes.w;
}

vec4 _unpack4x8unorm(uint word) {
  return vec4((uvec4(word) >> uvec4(0u, 8u, 16u, 24u)) & 255u) / 255.0;
}

uint _pack4x8snorm(vec4 v) {
  ivec4 bytes = (ivec4(floor(0.5 + 127.0 * clamp(v, -1.0, 1.0))) & 255) << ivec4(0, 8, 16, 24);
  return uint(bytes.x | bytes.y | bytes.z | bytes.w);
}

vec4 _unpack4x8snorm(uint word) {
  return max(vec4((ivec4(int(word)) << ivec4(24, 16, 8, 0)) >> 24) / 127.0, -1.0);
}

float _scale(float x, int exponent) {
  return x * intBitsToFloat((exponent + 127) << 23);
}

float _quantizeToF16(float x) {
  return unpackHalf2x16(packHalf2x16(vec2(x, 0.0))).x;
}

float _rem_pow2(float x, float y) {
  float count = floor(abs(x) * uintBitsToFloat(0x7f000000u - floatBitsToUint(y)));
  return uintBitsToFloat(floatBitsToUint(abs(x) - count * y) | (floatBitsToUint(x) & 0x80000000u));
}

Hash Hash_new() {
  Hash self_ = Hash(0u);
  self_.state = 1u;
  return self_;
}

void Hash_add(inout Hash self_, uint word) {
  self_.state = (self_.state ^ word) * 0x9e3779b1u;
  self_.state ^= self_.state >> 15u;
}

void Hash_addSigned(inout Hash self_, ivec2 words) {
  Hash_add(self_, uint(words.x));
  Hash_add(self_, uint(words.y));
}

vec4 fs(vec4 position) {
  uvec2 pixel = _uint(position.xy);
  int a = EDGES[pixel.x % 8u];
  int b = EDGES[pixel.y % 8u] + int(pixel.x / 128u);
  uint m = uint(a) * (pixel.y / 8u + 1u);
  uint n = uint(b);
  Hash hash = Hash_new();
  Hash_addSigned(hash, ivec2(_idiv(a, b), _irem(a, b)));
  Hash_addSigned(hash, _idiv(ivec2(a, b), ivec2(b, 3)) + _irem(ivec2(a, b), b));
  Hash_add(hash, _udiv(m, n) + _urem(m, n));
  Hash_addSigned(hash, ivec2(a << (n & 31u), a >> (n & 31u)));
  uvec2 running = uvec2(m, n);
  running >>= uvec2(n, m) & 31u;
  running = _udiv(running, n);
  Hash_addSigned(hash, ivec2(running));
  float large = float(a) * 4.0 + 0.75;
  Hash_add(hash, _uint(large) ^ uint(_int(large)));
  Hash_addSigned(hash, _int(vec2(_rem_pow2(float(_irem(a, 100)), 4.0), roundEven(float(_irem(b, 100)) * 0.5))));
  Hash_addSigned(hash, _countOneBits(ivec2(a, b)) + _countLeadingZeros(ivec2(b, a)));
  Hash_addSigned(hash, _firstLeadingBit(ivec2(a, b)) * 64 + _firstTrailingBit(ivec2(a, b)));
  Hash_add(hash, _firstLeadingBit(m) + _countTrailingZeros(m) + _reverseBits(m));
  Hash_addSigned(hash, _extractBits(ivec2(a, b), pixel.x / 6u, pixel.y / 6u));
  Hash_add(hash, _insertBits(m, n, pixel.x / 6u, pixel.y / 6u) + _extractBits(m, pixel.y / 6u, 9u));
  Hash_add(hash, uint(_idot(ivec2(a, b), ivec2(b, 3))) + m + uint(sign(a)));
  bvec2 less = lessThan(ivec2(a, b), ivec2(b, 5));
  Hash_addSigned(hash, _select(ivec2(1, 2), ivec2(a, b), less));
  Hash_add(hash, uint(any(less)) + 2u * uint(all(not(less))));
  Hash_add(hash, _pack4x8unorm(_unpack4x8unorm(m)) ^ _pack4x8snorm(_unpack4x8snorm(m)));
  Hash_add(hash, floatBitsToUint(_scale(1.5, _irem(b, 100))) + floatBitsToUint(_quantizeToF16(float(_irem(a, 1000)))));
  return vec4(_unpack4x8unorm(hash.state).xyz, 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
