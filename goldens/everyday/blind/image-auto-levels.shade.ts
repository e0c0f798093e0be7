"use typeshade";

export function main(pixels: number[], gamma: number): number[] {
  const lo = Math.min(...pixels);
  const hi = Math.max(...pixels);
  const range = hi - lo || 1;
  return pixels.map((p) => 255 * Math.pow((p - lo) / range, 1 / gamma));
}
