"use typeshade";

export function main(grid: number[], cols: number, start: number, color: number): number {
  const original = grid[start];
  if (original === color) return 0;
  const stack = [start];
  let filled = 0;
  while (stack.length > 0) {
    const i = stack.pop()!;
    if (grid[i] !== original) continue;
    grid[i] = color;
    filled++;
    if (i % cols > 0) stack.push(i - 1);
    if (i % cols < cols - 1) stack.push(i + 1);
    if (i >= cols) stack.push(i - cols);
    if (i + cols < grid.length) stack.push(i + cols);
  }
  return filled;
}
