"use typeshade";
export function main(cost: number[], w: number): number {
  const best = cost.slice();
  for (let i = 1; i < cost.length; i++) {
    const up = i - w >= 0 ? best[i - w] : Infinity;
    const left = i % w ? best[i - 1] : Number.POSITIVE_INFINITY;
    best[i] += Math.min(up, left);
  }
  return best.at(-1)!;
}
