"use typeshade";
const POLY = [[0, 0], [4, 0], [4, 4], [2, 2], [0, 4]] as const;
export function main(x: number, y: number): boolean {
  let inside = false;
  for (let i = 0, j = POLY.length - 1; i < POLY.length; j = i++) {
    const [xi, yi] = POLY[i], [xj, yj] = POLY[j];
    if (yi > y !== yj > y && x < ((xj - xi) * (y - yi)) / (yj - yi) + xi) inside = !inside;
  }
  return inside;
}
