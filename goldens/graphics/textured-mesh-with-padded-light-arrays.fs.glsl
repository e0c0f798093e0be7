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

uint _uint(float x) {
  return isnan(x) ? 0u : uint(clamp(x, 0.0, 4294967040.0));
}

float _unit_vec3(vec3 v) {
  float largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return uintBitsToFloat((floatBitsToUint(largest) & 0x7e000000u) | 8388608u);
}

vec3 _normalize_vec3(vec3 v) {
  return normalize(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(_unit_vec3(v))));
}

float _pow_or_zero(float x, float y) {
  return mix(pow(x, y), 0.0, abs(x) < 1.1754944e-38 && y > 0.0);
}

float _log1p(float x) {
  float twice = x / (x * 0.5 + 1.0);
  float square = twice * twice * 0.25;
  float small = twice * (1.0 + square * (0.33333334 + square * (0.2 + square * (0.14285715 + square * (0.11111111 + square * (0.09090909 + square * 0.07692308))))));
  return mix(log(x + 1.0), small, x >= -0.5 && x <= 1.0);
}

float _pow(float x, float y) {
  bool whole = y == trunc(y);
  float base = mix(x, abs(x), whole);
  bool near_one = base > 0.5 && base < 2.0;
  float power = _pow_or_zero(base, y);
  if (whole && abs(y) <= mix(128.0, 16.0, near_one)) {
    float product = 1.0;
    float square = base;
    for (uint bits = _uint(abs(y)); bits > 0u; bits >>= 1u) {
      product *= mix(1.0, square, (bits & 1u) == 1u);
      square *= square;
    }
    power = mix(product, mix(power, 1.0 / product, product >= 1.1754944e-38 || base == 0.0), y < 0.0);
  } else if (near_one && abs(y) > 16.0) {
    power = exp2(y * min(_log1p(base - 1.0) * 1.442695, 1.0));
  }
  bool odd = whole && y * 0.5 > floor(y * 0.5);
  return mix(power, uintBitsToFloat(floatBitsToUint(power) | (floatBitsToUint(x) & 0x80000000u)), odd);
}

float _length_vec3(vec3 v) {
  float unit = _unit_vec3(v);
  return length(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(unit))) * unit;
}

vec3 shine(Lamp lamp, vec3 world, vec3 normal, vec3 albedo) {
  vec3 toLamp = lamp.position - world;
  vec3 direction = _normalize_vec3(toLamp);
  vec3 halfway = _normalize_vec3(direction + _normalize_vec3(transforms.eye - world));
  float diffuse = max(dot(normal, direction), 0.0);
  float specular = _pow(max(dot(normal, halfway), 0.0001), transforms.shininess);
  float falloff = _saturate(1.0 - _length_vec3(toLamp) / lamp.range);
  return lamp.color * (albedo * diffuse + vec3(specular)) * falloff;
}

vec4 fs(Varyings surface) {
  vec4 albedo = texture(albedoMap, surface.uv);
  vec3 normal = _normalize_vec3(surface.normal);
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
