"use typeshade";
const STEPS = [[0, 1], [1, 1], [1, 0], [1, -1], [0, -1], [-1, -1], [-1, 0], [-1, 1]];
export function main(degrees: number): number[] {
  const sector = Math.round(degrees / 45);
  return [sector, sector & 7, ...STEPS.at(sector % 8)!];
}
