struct Canvas {
  color: vec3f,
}

const FRAME: f32 = 256.0;

fn Canvas_paint(self_: ptr<function, Canvas>, ink: vec3f, coverage: f32) {
  (*self_).color = _mix_vec3_f32((*self_).color, ink, coverage);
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
  return _sin(x * k * 0.6) / k + 1.0;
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
  let ring = _length_vec2(p - vec2f(0.8, -1.2)) - 0.9;
  let slope = _length_vec2(vec2f(dpdx(ring), dpdy(ring)));
  Canvas_paint(&canvas, vec3f(0.1, 0.55, 0.25), saturate(2.0 - abs(ring) / max(slope, 0.000001)));
  return vec4f(canvas.color, 1.0);
}

fn _mix_vec3_f32(a: vec3f, b: vec3f, t: f32) -> vec3f {
  return a * (1.0 - t) + b * t;
}

fn _turns(x: f32, doublings: u32) -> u32 {
  let digits = array<u32, 8>(0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u, 0x7f9458eau);
  let mantissa = (bitcast<u32>(x) & 8388607u) | 8388608u;
  let first = ((bitcast<u32>(x) >> 23u) & 255u) + doublings - 118u;
  let word = first >> 5u;
  let high = (digits[word] << (first & 31u)) | ((digits[word + 1u] >> 1u) >> (~first & 31u));
  let low = (digits[word + 1u] << (first & 31u)) | ((digits[word + 2u] >> 1u) >> (~first & 31u));
  let turns = mantissa * high + u32(f32(mantissa) * f32(low) * 2.3283064e-10);
  return select(turns, 0u - turns, x < 0.0);
}

fn _half_turn(x: f32) -> vec2f {
  let count = round(x * 0.31830987);
  var rest = min(x - count * 3.140625, 65536.0) - count * 0.0009676536;
  var parity = bitcast<u32>(count + 12582912.0);
  if abs(x) > 65536.0 {
    let turns = _turns(x, 0u);
    rest = f32(i32(turns << 1u)) * 7.3145906e-10;
    parity = (turns + 0x40000000u) >> 31u;
  }
  return vec2f(rest, bitcast<f32>((parity << 31u) | 0x3f800000u));
}

fn _sin(x: f32) -> f32 {
  let reduced = _half_turn(x);
  return sin(reduced.x) * reduced.y;
}

fn _unit_vec2(v: vec2f) -> f32 {
  let largest = max(abs(v.x), abs(v.y));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _length_vec2(v: vec2f) -> f32 {
  let unit = _unit_vec2(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}
