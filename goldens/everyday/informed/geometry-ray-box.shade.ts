"use typeshade";
export function main(dx: number, dy: number): number {
  const slabs = [{ lo: 2, hi: 5, dir: dx }, { lo: -1, hi: 2, dir: dy }];
  let near = -Infinity, far = Infinity;
  for (const { lo, hi, dir } of slabs) {
    let t0 = lo / dir, t1 = hi / dir;
    if (t0 > t1) [t0, t1] = [t1, t0];
    near = Math.max(near, t0);
    far = Math.min(far, t1);
  }
  return near <= far && isFinite(near) ? near : -1;
}
