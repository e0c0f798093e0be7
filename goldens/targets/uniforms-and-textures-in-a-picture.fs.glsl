#version 300 es
precision highp float;
precision highp int;

struct Knob {
  float level;
};

struct _Array2_vec2 {
  vec2[2] items;
};

struct Panel {
  float gain;
  float[3] bands;
  Knob knob;
  float after;
  _Array2_vec2[2] grid;
  vec3 tint;
  float packed_;
  Knob[2] knobs;
  mat3 turn;
};

layout(std140) uniform _block_panel { Panel panel; };
layout(std140) uniform _block_weights { vec2[2] weights; };
uniform highp sampler2D photo;

uniform float _target_height;
layout(location = 0) out vec4 _target0;

uint _uint(float x) {
  return isnan(x) ? 0u : uint(clamp(x, 0.0, 4294967040.0));
}

uint _urem(uint a, uint b) {
  return a % max(b, 1u);
}

uvec2 _urem(uvec2 a, uvec2 b) {
  return uvec2(_urem(a.x, b.x), _urem(a.y, b.y));
}

uvec2 _uint(vec2 x) {
  return uvec2(_uint(x.x), _uint(x.y));
}

vec4 look_photo_smooth(vec2 uv) {
  return texture(photo, uv);
}

vec4 load_clamped_photo(uvec2 at) {
  return texelFetch(photo, ivec2(min(at, uvec2(textureSize(photo, 0)) - 1u)), 0);
}

float stripe(Panel whole, uint n) {
  float[8] parts = float[8](whole.gain, panel.bands[n % 3u], whole.knob.level, panel.after, whole.grid[1].items[n % 2u].y, panel.packed_, panel.knobs[1].level, panel.turn[n % 3u].y);
  return parts[n % 8u];
}

vec4 fs(vec4 position) {
  uint n = _uint(position.x) / 8u;
  uvec2 size = uvec2(textureSize(photo, 0));
  vec4 filtered = look_photo_smooth(position.xy / 200.0);
  vec4 texel = load_clamped_photo(_urem(_uint(position.xy) / 16u, size));
  float blue = position.y < 128.0 ? texel.z : weights[n % 2u].y * panel.tint.z;
  return vec4(stripe(panel, n), filtered.y, blue, 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
