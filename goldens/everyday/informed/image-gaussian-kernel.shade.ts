"use typeshade";
export function main(sigma: number): number[] {
  const size = 5;
  const half = Math.floor(size / 2);
  const raw = Array.from({ length: size }, (_, i) => Math.exp(-((i - half) ** 2) / (2 * sigma ** 2)));
  const total = raw.reduce((a, b) => a + b);
  return raw.map((k) => k / total);
}
