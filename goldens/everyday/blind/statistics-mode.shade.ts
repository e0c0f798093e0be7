"use typeshade";

export function main(rolls: number[]): number {
  const counts = [0, 0, 0, 0, 0, 0];
  for (const roll of rolls) counts[roll - 1]++;
  return counts.indexOf(Math.max(...counts)) + 1;
}
