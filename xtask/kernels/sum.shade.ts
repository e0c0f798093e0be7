"use typeshade";

export function kernel(x: array<f32>): f32 {
  let total = 0.0;
  for (let i: u32 = 0; i < x.length; i++) {
    total += x[i];
  }
  return total;
}
