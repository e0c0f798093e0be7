#version 300 es
precision highp float;
precision highp int;

struct Varyings {
  vec4 clip;
  vec3 world;
  vec3 normal;
  vec2 uv;
};

struct Vertex {
  vec3 position;
  vec3 normal;
  vec2 uv;
};

struct Transforms {
  mat4 model;
  mat4 viewProjection;
  mat3 normalMatrix;
  vec3 eye;
  float shininess;
};

struct Lamp {
  vec3 position;
  float range;
  vec3 color;
};

struct Lighting {
  uint count;
  float[4] dimmers;
  Lamp[4] lamps;
  vec2[2] uvScaleAndOffset;
  float ambient;
};

layout(std140) uniform _block_transforms { Transforms transforms; };
layout(std140) uniform _block_lighting { Lighting lighting; };

layout(location = 0) in vec3 _attribute0; // position
layout(location = 1) in vec3 _attribute1; // normal
layout(location = 2) in vec2 _attribute2; // uv
out vec3 _varying0; // world
out vec3 _varying1; // normal
out vec2 _varying2; // uv

Varyings vs(Vertex mesh) {
  vec4 world = transforms.model * vec4(mesh.position, 1.0);
  return Varyings(transforms.viewProjection * world, world.xyz, transforms.normalMatrix * mesh.normal, mesh.uv * lighting.uvScaleAndOffset[0] + lighting.uvScaleAndOffset[1]);
}

void main() {
  Varyings _result = vs(Vertex(_attribute0, _attribute1, _attribute2));
  gl_Position = _result.clip;
  _varying0 = _result.world;
  _varying1 = _result.normal;
  _varying2 = _result.uv;
  gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;
}
