"use typeshade";
export function main(xs: number[]): void {
  const out = new Array(xs.length).fill(0);
  const top = Math.max(...xs);
  for (let exp = 1; Math.floor(top / exp) > 0; exp *= 10) {
    const count = new Array(10).fill(0);
    for (const x of xs) count[Math.floor(x / exp) % 10]++;
    for (let d = 1; d < 10; d++) count[d] += count[d - 1];
    for (let i = xs.length - 1; i >= 0; i--) out[--count[((xs[i] / exp) | 0) % 10]] = xs[i];
    for (let i = 0; i < xs.length; i++) xs[i] = out[i];
  }
}
