#version 300 es
precision highp float;
precision highp int;

uniform highp sampler2DArray layers;
uniform highp sampler3D volume;
uniform highp sampler2DShadow shadow;
uniform highp sampler2DArrayShadow cascades;

in vec3 _varying0; // at
layout(location = 0) out vec4 _target0;

vec4 lit(vec3 at) {
  vec4 paint = textureLodOffset(layers, vec3(at.xy, 1), 0.0, ivec2(1, -2));
  vec4 fog = textureOffset(volume, at, ivec3(-1, 1, 1), 1.0);
  return paint * fog * vec4(textureOffset(shadow, vec3(at.xy, at.z), ivec2(1, 0)), textureLodOffset(shadow, vec3(at.xy, at.z), 0.0, ivec2(-1, 0)), textureGradOffset(cascades, vec4(at.xy, 2, at.z), dFdx(at.xy), dFdy(at.xy), ivec2(0, 1)), textureGradOffset(cascades, vec4(at.xy, 2, at.z), vec2(0.0), vec2(0.0), ivec2(0, -1)));
}

void main() {
  _target0 = lit(_varying0);
}
