"use typeshade";
function sift(a: number[], root: number, end: number = a.length): void {
  while (2 * root + 1 < end) {
    let child = 2 * root + 1;
    if (child + 1 < end && a[child + 1] > a[child]) child++;
    if (a[root] >= a[child]) return;
    [a[root], a[child]] = [a[child], a[root]];
    root = child;
  }
}
export function main(xs: number[]): void {
  for (let i = (xs.length >> 1) - 1; i >= 0; i--) sift(xs, i);
  for (let end = xs.length - 1; end > 0; end--) {
    [xs[0], xs[end]] = [xs[end], xs[0]];
    sift(xs, 0, end);
  }
}
