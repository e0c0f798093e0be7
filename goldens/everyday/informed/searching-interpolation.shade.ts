"use typeshade";
export function main(xs: number[], key: number): number {
  let lo = 0, hi = xs.length - 1;
  while (lo <= hi && key >= xs[lo] && key <= xs[hi]) {
    const span = xs[hi] - xs[lo];
    const pos = span ? lo + Math.floor(((key - xs[lo]) * (hi - lo)) / span) : lo;
    if (xs[pos] === key) return pos;
    if (xs[pos] < key) lo = pos + 1;
    else hi = pos - 1;
  }
  return -1;
}
