"use typeshade";
const KX = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]] as const;
export function main(img: number[], w: number): number[] {
  const h = img.length / w;
  const clampTo = (v: number, n: number) => Math.min(Math.max(v, 0), n - 1);
  const out = new Array(img.length).fill(0);
  for (let y = 0; y < h; y++) {
    for (let x = 0; x < w; x++) {
      let gx = 0, gy = 0;
      for (let j = -1; j <= 1; j++) {
        for (let i = -1; i <= 1; i++) {
          const p = img[clampTo(y + j, h) * w + clampTo(x + i, w)];
          gx += p * KX[j + 1][i + 1];
          gy += p * KX[i + 1][j + 1];
        }
      }
      out[y * w + x] = Math.hypot(gx, gy);
    }
  }
  return out;
}
