#version 300 es
precision highp float;
precision highp int;

struct Varyings {
  vec4 clip;
  vec3 viewNormal;
  vec2 uv;
  uint material;
  float viewDepth;
};

struct Camera {
  mat4 view;
  mat4 projection;
};

layout(std140) uniform _block_camera { Camera camera; };

layout(location = 0) in vec3 _attribute0; // position
layout(location = 1) in vec3 _attribute1; // normal
layout(location = 2) in vec2 _attribute2; // uv
out vec3 _varying0; // viewNormal
out vec2 _varying1; // uv
flat out uint _varying2; // material
out float _varying3; // viewDepth

Varyings vs(vec3 position, vec3 normal, vec2 uv, uint instance) {
  vec3 spot = vec3(float(instance % 8u), 0.0, float(instance / 8u)) * 2.0;
  vec4 inView = camera.view * vec4(position + spot, 1.0);
  vec4 turned = camera.view * vec4(normal, 0.0);
  return Varyings(camera.projection * inView, turned.xyz, uv, instance & 3u, -inView.z);
}

void main() {
  Varyings _result = vs(_attribute0, _attribute1, _attribute2, uint(gl_InstanceID));
  gl_Position = _result.clip;
  _varying0 = _result.viewNormal;
  _varying1 = _result.uv;
  _varying2 = _result.material;
  _varying3 = _result.viewDepth;
  gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;
}
