"use typeshade";

export function main(counts: number[]): number {
  const total = counts.reduce((a, b) => a + b, 0);
  return counts
    .filter((c) => c > 0)
    .map((c) => c / total)
    .reduce((h, p) => h - p * Math.log2(p), 0);
}
