"use typeshade";

const sum = (xs: number[]) => xs.reduce((a, b) => a + b, 0);

export function main(values: number[]): { mean: number; stdDev: number } {
  const mean = sum(values) / values.length;
  const variance = sum(values.map((v) => (v - mean) ** 2)) / values.length;
  return { mean, stdDev: Math.sqrt(variance) };
}
