"use typeshade";
const MOD = 1e9 + 7;
export function main(xs: number[]): [number, number] {
  let h = 0;
  for (const x of xs) h = (h * 131 + x) % MOD;
  return [Math.trunc(h / 100000), h % 100000];
}
