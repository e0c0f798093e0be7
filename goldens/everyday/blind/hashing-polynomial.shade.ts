"use typeshade";

const BASE = 31;
const MOD = 1_000_000_007;

export function main(values: number[]): number {
  const hash = values.reduce((h, v) => (h * BASE + v) % MOD, 0);
  return hash % 100000;
}
