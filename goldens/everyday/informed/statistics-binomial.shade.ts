"use typeshade";
function choose(n: number, k: number): number {
  let c = 1;
  for (let i = 1; i <= k; i++) c *= (n - i + 1) / i;
  return Math.round(c);
}
export function main(n: number, k: number): [number, number] {
  return [choose(n, k), choose(n, k) / 2 ** n];
}
