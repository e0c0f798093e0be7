"use typeshade";
function bisect(f: (x: number) => number, { lo, hi, steps = 30 }: { lo: number; hi: number; steps?: number }): number {
  while (steps--) {
    const mid = (lo + hi) / 2;
    if (f(mid) > 0) hi = mid;
    else lo = mid;
  }
  return (lo + hi) / 2;
}
export function main(target: number): number {
  return bisect((x) => x ** 3 - target - 1, { lo: 0, hi: 5 });
}
