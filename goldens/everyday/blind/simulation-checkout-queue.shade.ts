"use typeshade";

export function main(arrivals: number[], durations: number[], tills: number): number {
  const freeAt = Array(tills).fill(0);
  let totalWait = 0;
  arrivals.forEach((arrival, i) => {
    const till = freeAt.indexOf(Math.min(...freeAt));
    const start = Math.max(arrival, freeAt[till]);
    totalWait += start - arrival;
    freeAt[till] = start + durations[i];
  });
  return totalWait / arrivals.length;
}
