"use typeshade";

export function main(src: number[], width: number, height: number, radius: number): number[] {
  const out = [];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      let sum = 0;
      let count = 0;
      for (let j = Math.max(0, y - radius); j <= Math.min(height - 1, y + radius); j++) {
        for (let i = Math.max(0, x - radius); i <= Math.min(width - 1, x + radius); i++) {
          sum += src[j * width + i];
          count++;
        }
      }
      out.push(sum / count);
    }
  }
  return out;
}
