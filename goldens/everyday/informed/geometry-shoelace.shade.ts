"use typeshade";
export function main(xs: number[], ys: number[]): { area: number; clockwise: boolean } {
  let twice = 0;
  for (let i = 0; i < xs.length; i++) {
    twice += xs.at(i - 1)! * ys[i] - xs[i] * ys.at(i - 1)!;
  }
  return { area: Math.abs(twice) / 2, clockwise: twice < 0 };
}
