#version 300 es
precision highp float;
precision highp int;

struct Canvas {
  vec3 color;
};

const float FRAME = 256.0;

uniform float _target_height;
layout(location = 0) out vec4 _target0;

float _saturate(float x) {
  return clamp(x, 0.0, 1.0);
}

uint _uint(float x) {
  return isnan(x) ? 0u : uint(clamp(x, 0.0, 4294967040.0));
}

vec3 _mix_vec3_f32(vec3 a, vec3 b, float t) {
  return a * (1.0 - t) + b * t;
}

uint _turns(float x, uint doublings) {
  uint[8] digits = uint[8](0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u, 0x7f9458eau);
  uint mantissa = (floatBitsToUint(x) & 8388607u) | 8388608u;
  uint first = ((floatBitsToUint(x) >> 23u) & 255u) + doublings - 118u;
  uint word = first >> 5u;
  uint high = (digits[word] << (first & 31u)) | ((digits[word + 1u] >> 1u) >> (~first & 31u));
  uint low = (digits[word + 1u] << (first & 31u)) | ((digits[word + 2u] >> 1u) >> (~first & 31u));
  uint turns = mantissa * high + _uint(float(mantissa) * float(low) * 2.3283064e-10);
  return ((0u - turns) * uint((x < 0.0)) + (turns) * uint(!(x < 0.0)));
}

vec2 _half_turn(float x) {
  float count = roundEven(x * 0.31830987);
  float rest = min(x - count * 3.140625, 65536.0) - count * 0.0009676536;
  uint parity = floatBitsToUint(count + 12582912.0);
  if (abs(x) > 65536.0) {
    uint turns = _turns(x, 0u);
    rest = float(int(turns << 1u)) * 7.3145906e-10;
    parity = (turns + 0x40000000u) >> 31u;
  }
  return vec2(rest, uintBitsToFloat((parity << 31u) | 0x3f800000u));
}

float _sin(float x) {
  vec2 reduced = _half_turn(x);
  return sin(reduced.x) * reduced.y;
}

float _unit_vec2(vec2 v) {
  float largest = max(abs(v.x), abs(v.y));
  return uintBitsToFloat((floatBitsToUint(largest) & 0x7e000000u) | 8388608u);
}

float _length_vec2(vec2 v) {
  float unit = _unit_vec2(v);
  return length(v * uintBitsToFloat(0x7f000000u - floatBitsToUint(unit))) * unit;
}

Canvas Canvas_new(vec3 color) {
  Canvas self_ = Canvas(vec3(0.0));
  self_.color = color;
  return self_;
}

void Canvas_paint(inout Canvas self_, vec3 ink, float coverage) {
  self_.color = _mix_vec3_f32(self_.color, ink, coverage);
}

float grid(vec2 p, float spacing) {
  vec2 cell = p / spacing;
  vec2 pixels = abs(fract(cell + vec2(0.5)) - vec2(0.5)) / fwidth(cell);
  return 1.0 - _saturate(min(pixels.x, pixels.y));
}

float contour(float field, float widthInPixels) {
  float pixels = abs(field) / max(fwidth(field), 0.000001);
  return _saturate(0.5 * widthInPixels + 0.5 - pixels);
}

float cubic(float x) {
  return 0.25 * x * (x * x - 3.0);
}

float plot_cubic(vec2 p) {
  return contour(p.y - cubic(p.x), 2.0);
}

float fs_curve(float k, float x) {
  return _sin(x * k * 0.6) / k + 1.0;
}

float plot_fs_curve(float k, vec2 p) {
  return contour(p.y - fs_curve(k, p.x), 2.0);
}

vec4 fs(vec4 position) {
  vec2 p = (position.xy / FRAME - vec2(0.5)) * vec2(5.0, -5.0);
  Canvas canvas = Canvas_new(vec3(0.98, 0.97, 0.92));
  Canvas_paint(canvas, vec3(0.75, 0.85, 0.9), grid(p, 0.25));
  Canvas_paint(canvas, vec3(0.45, 0.6, 0.75), grid(p, 1.0));
  Canvas_paint(canvas, vec3(0.1), max(contour(p.x, 1.5), contour(p.y, 1.5)));
  Canvas_paint(canvas, vec3(0.85, 0.2, 0.15), plot_cubic(p));
  for (int harmonic = 1; harmonic <= 2; harmonic++) {
    float k = float(harmonic);
    float coverage = plot_fs_curve(k, p);
    Canvas_paint(canvas, vec3(0.1, 0.3 * k, 0.8), coverage);
  }
  float ring = _length_vec2(p - vec2(0.8, -1.2)) - 0.9;
  float slope = _length_vec2(vec2(dFdx(ring), -dFdy(ring)));
  Canvas_paint(canvas, vec3(0.1, 0.55, 0.25), _saturate(2.0 - abs(ring) / max(slope, 0.000001)));
  return vec4(canvas.color, 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
