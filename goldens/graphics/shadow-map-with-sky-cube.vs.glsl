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

layout(location = 0) in vec3 _attribute0; // position
layout(location = 1) in vec3 _attribute1; // normal
out vec3 _varying0; // normal
out vec4 _varying1; // sunClip

Varyings vs(vec3 position, vec3 normal) {
  vec4 world = scene.model * vec4(position, 1.0);
  mat3 rotation = mat3(scene.model[0].xyz, scene.model[1].xyz, scene.model[2].xyz);
  return Varyings(scene.viewProjection * world, rotation * normal, scene.sunViewProjection * world);
}

void main() {
  Varyings _result = vs(_attribute0, _attribute1);
  gl_Position = _result.clip;
  _varying0 = _result.normal;
  _varying1 = _result.sunClip;
  gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;
}
