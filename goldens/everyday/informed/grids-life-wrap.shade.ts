"use typeshade";
export function main(cells: number[], w: number): number[] {
  const h = cells.length / w;
  return cells.map((alive, i) => {
    const x = i % w, y = Math.floor(i / w);
    let n = 0;
    for (let dy = -1; dy <= 1; dy++) {
      for (let dx = -1; dx <= 1; dx++) {
        if (dx || dy) n += cells[((y + dy + h) % h) * w + ((x + dx + w) % w)];
      }
    }
    return n === 3 || (alive && n === 2) ? 1 : 0;
  });
}
