"use typeshade";
export function main(xs: number[]): number {
  const sorted = xs.toSorted((a, b) => a - b);
  const n = sorted.length;
  return n % 2 ? sorted[(n - 1) / 2] : (sorted[n / 2 - 1] + sorted[n / 2]) / 2;
}
