"use typeshade";

function hashCell(ix: number, iy: number): number {
  return ((ix * 73856093) ^ (iy * 19349663)) >>> 0;
}

export function main(points: Array<{ x: number; y: number }>, cellSize: number, buckets: number): number[] {
  return points.map(({ x, y }) => hashCell(Math.floor(x / cellSize), Math.floor(y / cellSize)) % buckets);
}
