"use typeshade";
export function main(xs: number[], seed: number): void {
  let state = seed;
  const next = () => (state = (state * 1664525 + 1013904223) % 2 ** 32);
  for (let i = xs.length - 1; i > 0; i--) {
    const j = Math.floor((next() / 4294967296) * (i + 1));
    [xs[i], xs[j]] = [xs[j], xs[i]];
  }
}
