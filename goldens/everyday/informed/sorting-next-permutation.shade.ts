"use typeshade";
export function main(xs: number[]): boolean {
  let i = xs.length - 2;
  while (i >= 0 && xs[i] >= xs[i + 1]) i--;
  if (i < 0) {
    xs.reverse();
    return false;
  }
  let j = xs.length - 1;
  while (xs[j] <= xs[i]) j--;
  [xs[i], xs[j]] = [xs[j], xs[i]];
  for (let a = i + 1, b = xs.length - 1; a < b; a++, b--) [xs[a], xs[b]] = [xs[b], xs[a]];
  return true;
}
