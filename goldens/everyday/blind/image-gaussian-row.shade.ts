"use typeshade";

function makeKernel(sigma: number): number[] {
  const radius = Math.ceil(sigma * 2);
  const weights = [];
  for (let i = -radius; i <= radius; i++) weights.push(Math.exp(-(i * i) / (2 * sigma * sigma)));
  const total = weights.reduce((a, b) => a + b, 0);
  return weights.map((w) => w / total);
}

export function main(row: number[], sigma: number): number[] {
  const kernel = makeKernel(sigma);
  const half = (kernel.length - 1) / 2;
  return row.map((_, x) =>
    kernel.reduce((sum, w, k) => sum + w * row[Math.min(row.length - 1, Math.max(0, x + k - half))], 0)
  );
}
