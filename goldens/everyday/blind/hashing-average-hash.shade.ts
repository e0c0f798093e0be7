"use typeshade";

function averageHash(pixels: number[]): number {
  const avg = pixels.reduce((a, b) => a + b, 0) / pixels.length;
  return pixels.reduce((bits, p) => (bits << 1) | Number(p > avg), 0);
}

function popcount(x: number): number {
  let n = 0;
  for (; x; x &= x - 1) n++;
  return n;
}

export function main(a: number[], b: number[]): number {
  return popcount(averageHash(a) ^ averageHash(b));
}
