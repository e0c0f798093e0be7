"use typeshade";

interface Adjustments {
  brightness: number;
  contrast: number;
}

const clamp = (v: number, min = 0, max = 255) => Math.min(max, Math.max(min, v));

export function main(pixels: number[], options: Adjustments): number[] {
  const { brightness, contrast } = options;
  return pixels.map((p) => clamp((p - 128) * contrast + 128 + brightness));
}
