"use typeshade";
export function main(xs: number[]): number {
  let gap = xs.length;
  let swapped = true;
  let passes = 0;
  while (gap > 1 || swapped) {
    gap = Math.max(1, Math.trunc(gap / 1.3));
    swapped = false;
    for (let i = 0; i + gap < xs.length; i++) {
      if (xs[i] > xs[i + gap]) {
        const t = xs[i];
        xs[i] = xs[i + gap];
        xs[i + gap] = t;
        swapped = true;
      }
    }
    passes++;
  }
  return passes;
}
