"use typeshade";

export function main(temps: number[], alpha: number, steps: number): number[] {
  let current = temps;
  for (let s = 0; s < steps; s++) {
    current = current.map((t, i, rod) =>
      i === 0 || i === rod.length - 1 ? t : t + alpha * (rod[i - 1] - 2 * t + rod[i + 1])
    );
  }
  return current;
}
