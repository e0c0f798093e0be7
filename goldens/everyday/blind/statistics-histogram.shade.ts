"use typeshade";

export function main(samples: number[], min: number, max: number, bins: number): number[] {
  const counts = new Array(bins).fill(0);
  const binWidth = (max - min) / bins;
  samples.forEach((s) => {
    if (s < min || s > max) return;
    counts[Math.min(bins - 1, Math.floor((s - min) / binWidth))] += 1;
  });
  return counts;
}
