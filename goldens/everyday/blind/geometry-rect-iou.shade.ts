"use typeshade";

interface Rect {
  x: number;
  y: number;
  w: number;
  h: number;
}

const area = (r: Rect) => r.w * r.h;

export function main(a: Rect, b: Rect): number {
  const w = Math.min(a.x + a.w, b.x + b.w) - Math.max(a.x, b.x);
  const h = Math.min(a.y + a.h, b.y + b.h) - Math.max(a.y, b.y);
  if (w <= 0 || h <= 0) return 0;
  const overlap = w * h;
  return overlap / (area(a) + area(b) - overlap);
}
