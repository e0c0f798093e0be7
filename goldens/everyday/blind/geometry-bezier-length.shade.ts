"use typeshade";

function cubic([p0, p1, p2, p3]: number[], t: number): number {
  const u = 1 - t;
  return u ** 3 * p0 + 3 * u * u * t * p1 + 3 * u * t * t * p2 + t ** 3 * p3;
}

export function main(xs: number[], ys: number[], segments: number): number {
  let length = 0;
  let prev = { x: xs[0], y: ys[0] };
  for (let i = 1; i <= segments; i++) {
    const t = i / segments;
    const cur = { x: cubic(xs, t), y: cubic(ys, t) };
    length += Math.hypot(cur.x - prev.x, cur.y - prev.y);
    prev = cur;
  }
  return length;
}
