"use typeshade";

interface Cell {
  x: number;
  y: number;
}

const DIRS = [[1, 0], [-1, 0], [0, 1], [0, -1]];

export function main(walls: number[], size: number, from: Cell, to: Cell): number {
  const dist = walls.map(() => -1);
  dist[from.y * size + from.x] = 0;
  const queue = [from];
  while (queue.length) {
    const { x, y } = queue.shift()!;
    for (const [dx, dy] of DIRS) {
      const nx = x + dx, ny = y + dy;
      if (nx < 0 || ny < 0 || nx >= size || ny >= size) continue;
      const idx = ny * size + nx;
      if (walls[idx] || dist[idx] !== -1) continue;
      dist[idx] = dist[y * size + x] + 1;
      queue.push({ x: nx, y: ny });
    }
  }
  return dist[to.y * size + to.x];
}
