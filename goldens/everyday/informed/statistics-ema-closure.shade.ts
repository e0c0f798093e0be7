"use typeshade";
export function main(xs: number[], span: number): void {
  let level = NaN;
  const feed = (x: number, alpha: number = 2 / (span + 1)): number => {
    level = Number.isNaN(level) ? x : level + alpha * (x - level);
    return level;
  };
  for (let i = 0; i < xs.length; i++) xs[i] = feed(xs[i]);
}
