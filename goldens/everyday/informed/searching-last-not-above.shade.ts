"use typeshade";
export function main(xs: number[], target: number): number {
  let lo = -1, hi = xs.length - 1;
  while (lo < hi) {
    const mid = Math.ceil((lo + hi) / 2);
    if (xs[mid] <= target) lo = mid;
    else hi = mid - 1;
  }
  return lo;
}
