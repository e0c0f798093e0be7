"use typeshade";
export function main(src: number[], size: number): number[] {
  const scale = src.length / size;
  return Array.from({ length: size }, (_, i) => src[(i * scale) | 0]);
}
