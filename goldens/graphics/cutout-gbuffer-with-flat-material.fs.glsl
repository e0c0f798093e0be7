#version 300 es
precision highp float;
precision highp int;

struct GBuffer {
  vec4 albedo;
  vec4 normalAndDepth;
};

struct Varyings {
  vec4 clip;
  vec3 viewNormal;
  vec2 uv;
  uint material;
  float viewDepth;
};

struct Material {
  vec3 tint;
  float cutoff;
};

struct Palette {
  Material[4] materials;
};

layout(std140) uniform _block_palette { Palette palette; };
uniform highp sampler2D leafMap;

uniform float _target_height;
in vec3 _varying0; // viewNormal
in vec2 _varying1; // uv
flat in uint _varying2; // material
in float _varying3; // viewDepth
layout(location = 0) out vec4 _target0; // albedo
layout(location = 1) out vec4 _target1; // normalAndDepth

float _unit_vec3(vec3 v) {
  float largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return uintBitsToFloat((floatBitsToUint(largest) & 0x7e000000u) | 8388608u);
}

vec3 _normalize_vec3(vec3 v) {
  return normalize(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(_unit_vec3(v))));
}

void cutOut(float alpha, float cutoff) {
  if (alpha < cutoff) {
    discard;
  }
}

GBuffer fs(Varyings leaf, bool isFront) {
  vec4 texel = texture(leafMap, leaf.uv);
  Material material = palette.materials[leaf.material];
  cutOut(texel.w, material.cutoff);
  vec3 normal = _normalize_vec3(isFront ? leaf.viewNormal : -leaf.viewNormal);
  return GBuffer(vec4(texel.xyz * material.tint, float(leaf.material) / 3.0), vec4(normal * 0.5 + vec3(0.5), leaf.viewDepth));
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  GBuffer _result = fs(Varyings(_position, _varying0, _varying1, _varying2, _varying3), gl_FrontFacing);
  _target0 = _result.albedo;
  _target1 = _result.normalAndDepth;
}
