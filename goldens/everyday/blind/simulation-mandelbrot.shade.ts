"use typeshade";

export function main(cx: number, cy: number, maxIter: number): number {
  let x = 0, y = 0, iter = 0;
  while (x * x + y * y <= 4 && iter < maxIter) {
    const xt = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = xt;
    ++iter;
  }
  return iter;
}
