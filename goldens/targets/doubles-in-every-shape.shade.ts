"use typeshade";

interface Orbit {
  count: u32;
  centre: vec3f64;
  steps: array<f64, 2>;
  turn: mat2<f64>;
  drift: vec2f64;
}

const THIRD: f64 = 1.0 / 3.0;
declare const orbit: uniform<Orbit>;

export function arithmetic(a: f64, b: f64): array<f64, 8> {
  return [a + b, a - b, a * b, a / b, sqrt(a), sin(a), cos(b), fract(a * 1000.0) + THIRD];
}

export function whole(a: f64): vec4i {
  return vec4i(i32(a), i32(round(a)), i32(u32(-a)), i32(floor(f64(i32(a)) / 7.0)));
}

export function shapes(lane: i32): vec3f64 {
  let moved = normalize(orbit.centre) * orbit.steps[lane];
  moved[lane] += dot(transpose(orbit.turn) * orbit.drift, orbit.drift);
  return orbit.count > 1 ? moved.zyx : moved;
}
