"use typeshade";
const BANDS = [
  { from: 0, to: 10000, rate: 0 },
  { from: 10000, to: 40000, rate: 0.25 },
  { from: 40000, to: Infinity, rate: 0.5 },
];
export function main(income: number): number {
  const band = BANDS.find(({ from, to }) => income >= from && income < to);
  return band?.rate ?? -1;
}
