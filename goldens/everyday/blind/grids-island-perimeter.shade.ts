"use typeshade";

class Grid {
  constructor(private cells: number[], readonly width: number) {}

  get height(): number {
    return this.cells.length / this.width;
  }

  at(x: number, y: number): number {
    if (x < 0 || y < 0 || x >= this.width || y >= this.height) return 0;
    return this.cells[y * this.width + x];
  }
}

function exposedSides(g: Grid, x: number, y: number): number {
  return 4 - g.at(x - 1, y) - g.at(x + 1, y) - g.at(x, y - 1) - g.at(x, y + 1);
}

export function main(cells: number[], width: number): number {
  const grid = new Grid(cells, width);
  let perimeter = 0;
  for (let y = 0; y < grid.height; y++) {
    for (let x = 0; x < grid.width; x++) {
      if (grid.at(x, y)) perimeter += exposedSides(grid, x, y);
    }
  }
  return perimeter;
}
