"use typeshade";
export function main(step: number, lift: number): { x: number; y: number } {
  const pts = [{ x: 0, y: 0 }, { x: 1, y: lift }, { x: 3, y: lift }, { x: 4, y: 0 }];
  const t = step / 8;
  for (let n = pts.length - 1; n; n--) {
    for (let i = 0; i < n; i++) {
      pts[i] = { x: pts[i].x * (1 - t) + pts[i + 1].x * t, y: pts[i].y * (1 - t) + pts[i + 1].y * t };
    }
  }
  return pts[0];
}
