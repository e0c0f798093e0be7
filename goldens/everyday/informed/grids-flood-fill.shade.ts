"use typeshade";
const DIRS = [[1, 0], [-1, 0], [0, 1], [0, -1]] as const;
export function main(grid: number[], w: number): number {
  const h = grid.length / w;
  const stack = [];
  stack.push({ x: 0, y: 0 });
  let filled = 0;
  while (stack.length) {
    const { x, y } = stack.pop()!;
    if (x < 0 || y < 0 || x >= w || y >= h || grid[y * w + x]) continue;
    grid[y * w + x] = 2;
    filled++;
    for (const [dx, dy] of DIRS) stack.push({ x: x + dx, y: y + dy });
  }
  return filled / grid.length;
}
