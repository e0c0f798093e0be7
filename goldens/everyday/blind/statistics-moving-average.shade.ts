"use typeshade";

export function main(prices: number[], period: number): number[] {
  const result = [];
  let sum = 0;
  for (let i = 0; i < prices.length; i++) {
    sum += prices[i];
    if (i >= period) sum -= prices[i - period];
    if (i >= period - 1) result.push(sum / period);
  }
  return result;
}
