"use typeshade";
function mean(first: number, ...rest: number[]): number {
  return rest.reduce((s, x) => s + x, first) / (rest.length + 1);
}
export function main(a: number, b: number): [number, number] {
  const marks = [a, 8, 7.5, b, 9].toSorted((x, y) => y - x);
  const [best, ...others] = marks;
  return [mean(best, ...others), mean(marks[1], ...marks.slice(2, -1))];
}
