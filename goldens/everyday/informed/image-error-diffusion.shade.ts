"use typeshade";
const TAPS = [{ dx: 1, dy: 0, k: 7 / 16 }, { dx: -1, dy: 1, k: 3 / 16 }, { dx: 0, dy: 1, k: 5 / 16 }, { dx: 1, dy: 1, k: 1 / 16 }];
export function main(img: number[], w: number): void {
  for (let i = 0; i < img.length; i++) {
    const v = img[i] < 128 ? 0 : 255;
    const err = img[i] - v;
    img[i] = v;
    for (const { dx, dy, k } of TAPS) {
      const x = (i % w) + dx, j = i + dy * w + dx;
      if (x >= 0 && x < w && j < img.length) img[j] += err * k;
    }
  }
}
