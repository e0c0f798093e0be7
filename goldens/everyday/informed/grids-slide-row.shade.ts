"use typeshade";
export function main(a: number, b: number, c: number, d: number): number[] {
  const tiles = [a, b, c, d].filter((t) => t);
  const out = [0, 0, 0, 0];
  let at = 3;
  while (tiles.length) {
    const t = tiles.pop()!;
    out[at--] = tiles.at(-1) === t ? t + tiles.pop()! : t;
  }
  return out;
}
