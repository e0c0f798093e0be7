"use typeshade";

export function tally(ages: array<u32>, decades: array<u32>): void {
  for (const age of ages) {
    decades[min(age / 10, decades.length - 1)] += 1;
  }
}
