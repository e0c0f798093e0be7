struct Range {
  lo: f32,
  hi: f32,
}

const TAPS: i32 = 3;
const MASK: u32 = 15u;
const GAIN: f32 = 0.5;
const WEIGHTS = array<f32, 3>(0.25, 0.5, 2.0);
const LIMITS = Range(-1.0, 20.0);

var<private> calls: u32 = 14u;
var<private> running: f32;

fn feed(x: f32) {
  calls = (calls + 1u) & MASK;
  running += x;
}

fn weigh(xs: array<f32, 3>) -> vec2f {
  for (var i = 0; i < TAPS; i++) {
    feed(xs[i] * WEIGHTS[i]);
  }
  return vec2f(min(max(running, LIMITS.lo), LIMITS.hi), f32(calls));
}
