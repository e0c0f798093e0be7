struct Canvas {
  color: vec3f,
}

const FRAME: f32 = 256.0;

fn Canvas_paint(self_: ptr<function, Canvas>, ink: vec3f, coverage: f32) {
  (*self_).color = mix((*self_).color, ink, coverage);
}

fn contour(field: f32, widthInPixels: f32) -> f32 {
  let pixels = abs(field) / max(fwidth(field), 0.000001);
  return saturate(0.5 * widthInPixels + 0.5 - pixels);
}

fn grid(p: vec2f, spacing: f32) -> f32 {
  let cell = p / spacing;
  let pixels = abs(fract(cell + vec2f(0.5)) - vec2f(0.5)) / fwidth(cell);
  return 1.0 - saturate(min(pixels.x, pixels.y));
}

fn cubic(x: f32) -> f32 {
  return 0.25 * x * (x * x - 3.0);
}

fn Canvas_new(color: vec3f) -> Canvas {
  var self_: Canvas;
  self_.color = color;
  return self_;
}

fn plot_cubic(p: vec2f) -> f32 {
  return contour(p.y - cubic(p.x), 2.0);
}

fn fs_curve(k: f32, x: f32) -> f32 {
  return sin(x * k * 0.6) / k + 1.0;
}

fn plot_fs_curve(k: f32, p: vec2f) -> f32 {
  return contour(p.y - fs_curve(k, p.x), 2.0);
}

@fragment
fn fs(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let p = (position.xy / FRAME - vec2f(0.5)) * vec2f(5.0, -5.0);
  var canvas = Canvas_new(vec3f(0.98, 0.97, 0.92));
  Canvas_paint(&canvas, vec3f(0.75, 0.85, 0.9), grid(p, 0.25));
  Canvas_paint(&canvas, vec3f(0.45, 0.6, 0.75), grid(p, 1.0));
  Canvas_paint(&canvas, vec3f(0.1), max(contour(p.x, 1.5), contour(p.y, 1.5)));
  Canvas_paint(&canvas, vec3f(0.85, 0.2, 0.15), plot_cubic(p));
  for (var harmonic = 1; harmonic <= 2; harmonic++) {
    let k = f32(harmonic);
    let coverage = plot_fs_curve(k, p);
    Canvas_paint(&canvas, vec3f(0.1, 0.3 * k, 0.8), coverage);
  }
  let ring = length(p - vec2f(0.8, -1.2)) - 0.9;
  let slope = length(vec2f(dpdx(ring), dpdy(ring)));
  Canvas_paint(&canvas, vec3f(0.1, 0.55, 0.25), saturate(2.0 - abs(ring) / max(slope, 0.000001)));
  return vec4f(canvas.color, 1.0);
}
