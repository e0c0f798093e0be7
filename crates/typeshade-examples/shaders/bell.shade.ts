"use typeshade";

export function bell(x: f32, sigma: f32): f32 {
  return exp((-0.5 * x * x) / (sigma * sigma));
}
