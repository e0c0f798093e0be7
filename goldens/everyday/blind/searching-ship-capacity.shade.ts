"use typeshade";

export function main(weights: number[], days: number): number {
  function daysNeeded(capacity: number) {
    let count = 1;
    let load = 0;
    for (const w of weights) {
      if (load + w > capacity) {
        count++;
        load = 0;
      }
      load += w;
    }
    return count;
  }

  let lo = Math.max(...weights);
  let hi = weights.reduce((a, b) => a + b);
  while (lo < hi) {
    const mid = ((lo + hi) / 2) | 0;
    if (daysNeeded(mid) <= days) hi = mid;
    else lo = mid + 1;
  }
  return lo;
}
