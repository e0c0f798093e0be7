"use typeshade";
type Rect = { x: number; y: number; w: number; h: number };
function overlap(a: Rect, b: Rect): Rect | undefined {
  const x = Math.max(a.x, b.x), y = Math.max(a.y, b.y);
  const w = Math.min(a.x + a.w, b.x + b.w) - x, h = Math.min(a.y + a.h, b.y + b.h) - y;
  return w > 0 && h > 0 ? { x, y, w, h } : undefined;
}
export function main(box: Rect): number {
  const both = overlap(box, { ...box, x: 0, y: 0 });
  const shared = (both?.w ?? 0) * (both?.h ?? 0);
  return shared / (2 * box.w * box.h - shared);
}
