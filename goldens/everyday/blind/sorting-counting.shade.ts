"use typeshade";

export function main(ages: number[]): number[] {
  const counts = new Array(Math.max(...ages) + 1).fill(0);
  for (const age of ages) counts[age]++;

  const sorted = [];
  for (let age = 0; age < counts.length; age++) {
    while (counts[age]-- > 0) sorted.push(age);
  }
  return sorted;
}
