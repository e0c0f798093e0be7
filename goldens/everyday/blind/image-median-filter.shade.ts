"use typeshade";

export function main(img: number[], w: number, h: number): number[] {
  const result = [...img];
  for (let y = 1; y < h - 1; y++) {
    for (let x = 1; x < w - 1; x++) {
      const i = y * w + x;
      const around = [
        img[i - w - 1], img[i - w], img[i - w + 1],
        img[i - 1], img[i], img[i + 1],
        img[i + w - 1], img[i + w], img[i + w + 1],
      ];
      around.sort((a, b) => a - b);
      result[i] = around[4];
    }
  }
  return result;
}
