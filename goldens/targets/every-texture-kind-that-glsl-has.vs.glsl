#version 300 es
precision highp float;
precision highp int;

struct Varyings {
  vec4 position;
  vec2 uv;
  uint layer;
};

uniform highp sampler2DArray layers;

layout(location = 0) in vec3 _attribute0; // corner
invariant gl_Position;
flat out vec2 _varying0; // uv
flat out uint _varying1; // layer

Varyings vs(vec3 corner, uint instance) {
  float lift = textureLod(layers, vec3(corner.xy, instance), 1.0).x;
  return Varyings(vec4(corner, 1.0 + lift), corner.xy, instance);
}

void main() {
  Varyings _result = vs(_attribute0, uint(gl_InstanceID));
  gl_Position = _result.position;
  _varying0 = _result.uv;
  _varying1 = _result.layer;
  gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;
}
