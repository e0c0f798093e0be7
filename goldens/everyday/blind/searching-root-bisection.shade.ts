"use typeshade";

const evaluate = (coeffs: number[], x: number) => coeffs.reduce((acc, c) => acc * x + c, 0);

export function main(coeffs: number[], lo: number, hi: number, tolerance: number): number {
  const signAtLo = Math.sign(evaluate(coeffs, lo));
  for (let iter = 0; iter < 50 && hi - lo > tolerance; iter++) {
    const mid = (lo + hi) / 2;
    if (Math.sign(evaluate(coeffs, mid)) === signAtLo) lo = mid;
    else hi = mid;
  }
  return (lo + hi) / 2;
}
