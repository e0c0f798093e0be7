"use typeshade";
export function main(x: number, y: number, cell: number): number[] {
  interface Cell { ix: number; iy: number }
  const slot = ({ ix, iy }: Cell, size = 1021) => (((ix * 73856093) ^ (iy * 19349663)) >>> 0) % size;
  const home = { ix: Math.floor(x / cell), iy: Math.floor(y / cell) };
  return [slot(home), slot({ ...home, ix: home.ix - 1 }), slot({ ...home, iy: 500 }, 64)];
}
