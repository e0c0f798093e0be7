"use typeshade";
export function main(w: number, h: number): number[] {
  const out = new Array(w * h).fill(0);
  let x = 0, y = 0, dx = 1, dy = 0;
  for (let k = 1; k <= w * h; k++) {
    out[y * w + x] = k;
    const nx = x + dx, ny = y + dy;
    if (nx < 0 || nx >= w || ny < 0 || ny >= h || out[ny * w + nx]) [dx, dy] = [-dy, dx];
    x += dx;
    y += dy;
  }
  return out;
}
