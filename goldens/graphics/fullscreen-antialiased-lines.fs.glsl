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

Canvas Canvas_new(vec3 color) {
  Canvas self_ = Canvas(vec3(0.0));
  self_.color = color;
  return self_;
}

void Canvas_paint(inout Canvas self_, vec3 ink, float coverage) {
  self_.color = mix(self_.color, ink, coverage);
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
  return sin(x * k * 0.6) / k + 1.0;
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
  float ring = length(p - vec2(0.8, -1.2)) - 0.9;
  float slope = length(vec2(dFdx(ring), -dFdy(ring)));
  Canvas_paint(canvas, vec3(0.1, 0.55, 0.25), _saturate(2.0 - abs(ring) / max(slope, 0.000001)));
  return vec4(canvas.color, 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
