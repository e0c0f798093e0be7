#version 300 es
precision highp float;
precision highp int;

struct Lamp {
  vec3 position;
  float range;
  vec3 color;
};

struct Varyings {
  vec4 clip;
  vec3 world;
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

struct Lighting {
  uint count;
  float[4] dimmers;
  Lamp[4] lamps;
  vec2[2] uvScaleAndOffset;
  float ambient;
};

const uint MAX_LIGHTS = 4u;
layout(std140) uniform _block_transforms { Transforms transforms; };
layout(std140) uniform _block_lighting { Lighting lighting; };
uniform highp sampler2D albedoMap;

uniform float _target_height;
in vec3 _varying0; // world
in vec3 _varying1; // normal
in vec2 _varying2; // uv
layout(location = 0) out vec4 _target0;

float _saturate(float x) {
  return clamp(x, 0.0, 1.0);
}

vec3 shine(Lamp lamp, vec3 world, vec3 normal, vec3 albedo) {
  vec3 toLamp = lamp.position - world;
  vec3 direction = normalize(toLamp);
  vec3 halfway = normalize(direction + normalize(transforms.eye - world));
  float diffuse = max(dot(normal, direction), 0.0);
  float specular = pow(max(dot(normal, halfway), 0.0001), transforms.shininess);
  float falloff = _saturate(1.0 - length(toLamp) / lamp.range);
  return lamp.color * (albedo * diffuse + vec3(specular)) * falloff;
}

vec4 fs(Varyings surface) {
  vec4 albedo = texture(albedoMap, surface.uv);
  vec3 normal = normalize(surface.normal);
  uint count = min(lighting.count, MAX_LIGHTS);
  vec3 color = albedo.xyz * lighting.ambient;
  for (uint i = 0u; i < count; i++) {
    color += shine(lighting.lamps[i], surface.world, normal, albedo.xyz) * lighting.dimmers[i];
  }
  return vec4(color, albedo.w);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(Varyings(_position, _varying0, _varying1, _varying2));
}
