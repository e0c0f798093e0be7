#version 300 es
precision highp float;
precision highp int;

uniform float _target_height;
layout(location = 0) out vec4 _target0;

int _irem(int a, int b) {
  return b == 0 || b == -1 ? 0 : a - b * (a / b);
}

int _int(float x) {
  return isnan(x) ? 0 : int(clamp(x, -2147483648.0, 2147483520.0));
}

int leftover(int a, int b) {
  return _irem(a, b);
}

int weekdayShift(int days) {
  int shift = days;
  shift = _irem(shift, 7);
  return shift;
}

vec4 fs(vec4 at) {
  int a = -1 - _int(at.x);
  bool right = leftover(a, 5000) == a && weekdayShift(a) <= 0;
  return right ? vec4(0.0, 1.0, 0.0, 1.0) : vec4(1.0, 0.0, 0.0, 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
