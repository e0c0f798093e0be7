"use typeshade";

const KX = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]];
const KY = [[-1, -2, -1], [0, 0, 0], [1, 2, 1]];

export function main(src: number[], dst: number[], w: number, h: number): void {
  for (let y = 1; y < h - 1; y++) {
    for (let x = 1; x < w - 1; x++) {
      let gx = 0, gy = 0;
      for (let ky = 0; ky < 3; ky++) {
        for (let kx = 0; kx < 3; kx++) {
          const p = src[(y + ky - 1) * w + (x + kx - 1)];
          gx += p * KX[ky][kx];
          gy += p * KY[ky][kx];
        }
      }
      dst[y * w + x] = Math.hypot(gx, gy);
    }
  }
}
