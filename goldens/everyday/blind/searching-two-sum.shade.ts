"use typeshade";

export function main(sorted: number[], target: number): [number, number] | null {
  for (let i = 0, j = sorted.length - 1; i < j; ) {
    const sum = sorted[i] + sorted[j];
    if (sum === target) return [i, j];
    sum < target ? i++ : j--;
  }
  return null;
}
