"use typeshade";

interface Grade {
  score: number;
  weight: number;
  excused: boolean;
}

export function main(grades: Grade[]): number {
  let points = 0;
  let totalWeight = 0;
  for (const g of grades) {
    if (g.excused) continue;
    points += g.score * g.weight;
    totalWeight += g.weight;
  }
  return totalWeight ? Math.round((points / totalWeight) * 10) / 10 : 0;
}
