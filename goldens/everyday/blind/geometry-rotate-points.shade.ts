"use typeshade";

interface Point {
  x: number;
  y: number;
}

export function main(points: Point[], pivot: Point, degrees: number): void {
  const angle = degrees * (Math.PI / 180);
  const cos = Math.cos(angle);
  const sin = Math.sin(angle);
  for (const p of points) {
    const dx = p.x - pivot.x;
    const dy = p.y - pivot.y;
    p.x = pivot.x + dx * cos - dy * sin;
    p.y = pivot.y + dx * sin + dy * cos;
  }
}
