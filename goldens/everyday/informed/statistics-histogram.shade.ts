"use typeshade";
const BINS = 4;
export function main(xs: number[]): number[] {
  const lo = Math.min(...xs), hi = Math.max(...xs);
  const counts = new Array(BINS).fill(0);
  for (const x of xs) {
    const t = (x - lo) / (hi - lo);
    counts[Number.isNaN(t) ? 0 : Math.min(BINS - 1, Math.floor(t * BINS))]++;
  }
  return counts.map((c) => c / xs.length);
}
