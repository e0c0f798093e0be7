"use typeshade";
type Point = { x: number; y: number };
const cross = (o: Point, a: Point, b: Point) => (a.x - o.x) * (b.y - o.y) - (a.y - o.y) * (b.x - o.x);
export function main(ys: number[]): [number, number] {
  const hull = [];
  for (const [x, y] of ys.entries()) {
    while (hull.length >= 2 && cross(hull.at(-2)!, hull.at(-1)!, { x, y }) <= 0) hull.pop();
    hull.push({ x, y });
  }
  return [hull.length, hull.reduce((s, p) => s + p.x, 0) / hull.length];
}
