"use typeshade";
export function main(xs: number[]): void {
  const stack = [];
  stack.push(0, xs.length - 1);
  while (stack.length) {
    const hi = stack.pop()!;
    const lo = stack.pop()!;
    if (lo >= hi) continue;
    let i = lo - 1;
    for (let j = lo; j <= hi; j++) {
      if (xs[j] <= xs[hi]) {
        i++;
        [xs[i], xs[j]] = [xs[j], xs[i]];
      }
    }
    stack.push(lo, i - 1, i + 1, hi);
  }
}
