"use typeshade";
export function main(a: number[], b: number[]): number {
  let score = 0;
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = i - 1; j >= 0; j--) {
      const s = (a[i] - a[j]) * (b[i] - b[j]);
      if (s > 0) score++;
      else if (s < 0) score--;
    }
  }
  return score / ((a.length * (a.length - 1)) / 2);
}
