"use typeshade";

export function altitude(hills: array<f32>): f32 {
  let total = 0.;
  for (const h of hills) {
    total += h;
  }
  return total;
}
