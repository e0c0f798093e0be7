"use typeshade";
export function main(x1: number, y1: number): [number, number] {
  const dx = Math.abs(x1), dy = -Math.abs(y1);
  const sx = Math.sign(x1), sy = Math.sign(y1);
  let x = 0, y = 0, err = dx + dy, n = 1, sum = 0;
  while (x !== x1 || y !== y1) {
    const e2 = 2 * err;
    if (e2 >= dy) { err += dy; x += sx; }
    if (e2 <= dx) { err += dx; y += sy; }
    n++;
    sum += x * y;
  }
  return [n, sum / n];
}
