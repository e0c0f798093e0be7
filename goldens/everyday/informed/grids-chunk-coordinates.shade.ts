"use typeshade";
const CHUNK = 2 ** 4;
const split = (v: number): [number, number] => [Math.floor(v / CHUNK), ((v % CHUNK) + CHUNK) % CHUNK];
export function main(x: number, y: number) {
  const [cx, lx] = split(x);
  const [cy, ly] = split(y);
  return { cx, cy, cell: ly * CHUNK + lx, towardZero: (y / CHUNK) | 0 };
}
