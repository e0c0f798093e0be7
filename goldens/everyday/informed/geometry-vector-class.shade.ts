"use typeshade";
class Vec {
  constructor(readonly x = 0, readonly y = 0) {}
  add({ x, y }: Vec): Vec { return new Vec(this.x + x, this.y + y); }
  scale(k: number): Vec { return new Vec(this.x * k, this.y * k); }
  get length(): number { return Math.hypot(this.x, this.y); }
  unit(): Vec { return this.length ? this.scale(1 / this.length) : new Vec(); }
}
export function main(x: number, y: number): [number, number] {
  const v = new Vec(x, y).unit().add(new Vec(1).scale(1 / 2));
  return [v.x, v.y];
}
