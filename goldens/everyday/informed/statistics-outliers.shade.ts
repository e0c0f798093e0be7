"use typeshade";
export function main(xs: number[]): [number, number, boolean] {
  const mean = xs.reduce((a, b) => a + b, 0) / xs.length;
  const sd = Math.sqrt(xs.reduce((s, x) => s + (x - mean) ** 2, 0) / xs.length);
  const far = xs.filter((x) => Math.abs(x - mean) > 2 * sd);
  return [Math.round((100 * far.length) / xs.length), far.at(0) ?? mean, sd < Number.EPSILON];
}
