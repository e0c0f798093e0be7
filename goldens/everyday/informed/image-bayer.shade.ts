"use typeshade";
const BAYER = [[0, 2], [3, 1]];
export function main(img: number[], w: number): number[] {
  return img.map((p, i) => {
    const threshold = (BAYER[~~(i / w) % 2][(i % w) % 2] + 1) / 5;
    return Number(p / 255 > threshold);
  });
}
