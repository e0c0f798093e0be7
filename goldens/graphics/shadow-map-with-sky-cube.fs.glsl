#version 300 es
precision highp float;
precision highp int;

struct Varyings {
  vec4 clip;
  vec3 normal;
  vec4 sunClip;
};

struct Scene {
  mat4 model;
  mat4 viewProjection;
  mat4 sunViewProjection;
  vec3 toSun;
  float depthBias;
  vec3 baseColor;
  float shadowTexel;
};

layout(std140) uniform _block_scene { Scene scene; };
uniform highp sampler2DShadow shadowMap;
uniform highp samplerCube skyLight;

uniform float _target_height;
in vec3 _varying0; // normal
in vec4 _varying1; // sunClip
layout(location = 0) out vec4 _target0;

float _unit_vec3(vec3 v) {
  float largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return uintBitsToFloat((floatBitsToUint(largest) & 0x7e000000u) | 8388608u);
}

vec3 _normalize_vec3(vec3 v) {
  return normalize(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(_unit_vec3(v))));
}

float sunVisibility(vec4 sunClip) {
  vec3 projected = sunClip.xyz / sunClip.w;
  vec2 uv = projected.xy * vec2(0.5, -0.5) + vec2(0.5);
  float visible = 0.0;
  for (int y = -1; y <= 1; y++) {
    for (int x = -1; x <= 1; x++) {
      vec2 tap = uv + vec2(float(x), float(y)) * scene.shadowTexel;
      visible += texture(shadowMap, vec3(tap, projected.z - scene.depthBias));
    }
  }
  bool onMap = all(greaterThanEqual(uv, vec2(0.0))) && all(lessThanEqual(uv, vec2(1.0)));
  return onMap ? visible / 9.0 : 1.0;
}

vec4 fs(Varyings surface) {
  vec3 normal = _normalize_vec3(surface.normal);
  vec3 ambient = texture(skyLight, normal).xyz;
  float sun = max(dot(normal, scene.toSun), 0.0) * sunVisibility(surface.sunClip);
  return vec4(scene.baseColor * (ambient * 0.3 + vec3(sun)), 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(Varyings(_position, _varying0, _varying1));
}
