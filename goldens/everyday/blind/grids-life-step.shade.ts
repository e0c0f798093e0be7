"use typeshade";

export function main(cells: number[], width: number, height: number): number[] {
  const next = new Array(cells.length).fill(0);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      let neighbors = 0;
      for (let dy = -1; dy <= 1; dy++) {
        for (let dx = -1; dx <= 1; dx++) {
          if (dx === 0 && dy === 0) continue;
          neighbors += cells[((y + dy + height) % height) * width + ((x + dx + width) % width)];
        }
      }
      const alive = cells[y * width + x];
      next[y * width + x] = neighbors === 3 || (alive && neighbors === 2) ? 1 : 0;
    }
  }
  return next;
}
