"use typeshade";

export function main(values: number[], k: number): number {
  let pool = values;
  for (;;) {
    const pivot = pool[pool.length >> 1];
    const lower = pool.filter((v) => v < pivot);
    const higher = pool.filter((v) => v > pivot);
    const notHigher = pool.length - higher.length;
    if (k < lower.length) {
      pool = lower;
    } else if (k >= notHigher) {
      k -= notHigher;
      pool = higher;
    } else {
      return pivot;
    }
  }
}
