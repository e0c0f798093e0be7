"use typeshade";
export function main(turns: number, corner: number): number[] {
  let m = [[1, 2, 3], [4, 5, 6], [7, 8, corner]];
  for (let t = ((turns % 4) + 4) % 4; t; t--) {
    m = m.map((row, r) => row.map((_, c) => m[m.length - 1 - c][r]));
  }
  return [...m[0], ...m[1], ...m[2]];
}
