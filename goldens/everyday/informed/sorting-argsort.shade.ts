"use typeshade";
export function main(a: number, b: number, c: number, d: number): number[] {
  const values = [a, b, c, d];
  const order = values.map((_, i) => i).sort((i, j) => values[i] - values[j]);
  const ranks = [0, 0, 0, 0];
  for (const [rank, index] of order.entries()) ranks[index] = rank / (values.length - 1);
  return ranks;
}
