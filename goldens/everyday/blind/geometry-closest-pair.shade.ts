"use typeshade";

export function main(xs: number[], ys: number[]): { i: number; j: number; distance: number } {
  const best = { i: -1, j: -1, distance: Number.MAX_VALUE };
  for (let i = 0; i < xs.length; i++) {
    for (let j = i + 1; j < xs.length; j++) {
      const d = Math.hypot(xs[i] - xs[j], ys[i] - ys[j]);
      if (d < best.distance) {
        best.i = i;
        best.j = j;
        best.distance = d;
      }
    }
  }
  return best;
}
