"use typeshade";

export function next(n: number): number {
  return n + 1;
}

export function pick(xs: array<f32, 3>, k: number): number {
  return xs[k];
}
