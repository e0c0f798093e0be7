#version 300 es
precision highp float;
precision highp int;

struct Surface {
  vec4 clip;
  vec3 normal;
  vec2 uv;
};

uniform highp sampler2D skin;

uniform float _target_height;
in vec3 _varying0; // normal
in vec2 _varying1; // uv
layout(location = 0) out vec4 _target0;

float _unit_vec3(vec3 v) {
  float largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return uintBitsToFloat((floatBitsToUint(largest) & 0x7e000000u) | 8388608u);
}

vec3 _normalize_vec3(vec3 v) {
  return normalize(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(_unit_vec3(v))));
}

vec4 paint(Surface surface) {
  float light = max(dot(_normalize_vec3(surface.normal), vec3(0.4472136, 0.7155418, 0.5366563)), 0.0);
  return vec4(texture(skin, surface.uv).xyz * (0.35 + 0.65 * light), 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = paint(Surface(_position, _varying0, _varying1));
}
