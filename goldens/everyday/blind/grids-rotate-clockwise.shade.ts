"use typeshade";

export function main(tiles: number[], rows: number, cols: number): number[] {
  return Array.from({ length: rows * cols }, (_, i) => {
    const r = Math.floor(i / rows);
    const c = i % rows;
    return tiles[(rows - 1 - c) * cols + r];
  });
}
