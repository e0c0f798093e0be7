"use typeshade";
function pair(xs: number[], sum: number): { i: number; j: number } | undefined {
  let i = 0, j = xs.length - 1;
  while (i < j) {
    const s = xs[i] + xs[j];
    if (s === sum) return { i, j };
    s < sum ? i++ : j--;
  }
}
export function main(xs: number[], sum: number): number[] {
  const hit = pair(xs, sum);
  return [hit?.i ?? -1, hit?.j ?? -1, hit ? hit.i - hit.j : 0];
}
