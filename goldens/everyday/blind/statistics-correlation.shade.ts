"use typeshade";

function mean(xs: readonly number[]): number {
  let total = 0;
  for (const x of xs) total += x;
  return total / xs.length;
}

function covariance(a: readonly number[], b: readonly number[]): number {
  const ma = mean(a);
  const mb = mean(b);
  return a.reduce((acc, v, i) => acc + (v - ma) * (b[i] - mb), 0) / (a.length - 1);
}

export function main(a: number[], b: number[]): number {
  const r = covariance(a, b) / Math.sqrt(covariance(a, a) * covariance(b, b));
  return Number.isNaN(r) ? 0 : r;
}
