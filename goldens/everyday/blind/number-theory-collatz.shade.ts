"use typeshade";

export function main(n: number): { steps: number; peak: number } {
  let steps = 0;
  let peak = n;
  while (n !== 1) {
    n = n % 2 === 0 ? n / 2 : 3 * n + 1;
    peak = Math.max(peak, n);
    steps++;
  }
  return { steps, peak };
}
