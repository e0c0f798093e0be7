#version 300 es
precision highp float;
precision highp int;

struct Dart {
  vec4 clip;
  vec3 colour;
};

uniform float _target_height;
in vec3 _varying0; // colour
layout(location = 0) out vec4 _target0;

vec4 paint(Dart dart) {
  return vec4(dart.colour, 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = paint(Dart(_position, _varying0));
}
