#version 300 es
precision highp float;
precision highp int;

uniform float _target_height;
layout(location = 0) out vec4 _target0;

vec4 paint(vec4 pixel) {
  return vec4(1.0, 0.5, 0.0, 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = paint(_position);
}
