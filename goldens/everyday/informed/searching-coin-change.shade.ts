"use typeshade";
export function main(coins: number[], amount: number): number {
  const best = new Array(amount + 1).fill(Infinity);
  best[0] = 0;
  for (let a = 1; a <= amount; a++) {
    for (const c of coins) if (a - c >= 0) best[a] = Math.min(best[a], best[a - c] + 1);
  }
  return Number.isFinite(best[amount]) ? best[amount] : -1;
}
