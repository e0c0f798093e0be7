"use typeshade";

function nearest(centers: number[], x: number): number {
  let best = 0;
  for (let c = 1; c < centers.length; c++) {
    if (Math.abs(centers[c] - x) < Math.abs(centers[best] - x)) best = c;
  }
  return best;
}

export function main(data: number[], centers: number[], maxIterations: number): number[] {
  let labels = data.map(() => -1);
  for (let iter = 0; iter < maxIterations; iter++) {
    const next = data.map((x) => nearest(centers, x));
    if (next.every((label, i) => label === labels[i])) break;
    labels = next;
    for (let c = 0; c < centers.length; c++) {
      const members = data.filter((_, i) => labels[i] === c);
      if (members.length) centers[c] = members.reduce((a, b) => a + b) / members.length;
    }
  }
  return labels;
}
