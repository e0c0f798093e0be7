"use typeshade";
const SCORES = [12, 3, 25, 8, 19] as const;
export function main(bonus: number): number[] {
  const all = [...SCORES, 10 + bonus];
  return all.toSorted((a, b) => a - b).reverse().slice(0, 3);
}
