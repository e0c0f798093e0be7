"use typeshade";
export function main(xs: number[], key: number): number {
  const step = Math.floor(Math.sqrt(xs.length));
  let at = 0;
  while (at + step < xs.length && xs[at + step] <= key) at += step;
  for (let i = Math.min(at + step, xs.length) - 1; i >= at; --i) {
    if (xs[i] === key) return i;
  }
  return -1;
}
