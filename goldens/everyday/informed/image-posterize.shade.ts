"use typeshade";
export function main(src: number[], bits: number): void {
  const levels = 2 ** bits - 1;
  for (let i = src.length; i--; ) {
    src[i] = Math.round((src[i] * levels) / 255) * (255 / levels);
  }
}
