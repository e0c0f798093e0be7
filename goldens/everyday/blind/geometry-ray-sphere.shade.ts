"use typeshade";

class Vec3 {
  constructor(public x: number, public y: number, public z: number) {}

  static from(a: number[]): Vec3 {
    return new Vec3(a[0], a[1], a[2]);
  }
  sub(o: Vec3): Vec3 {
    return new Vec3(this.x - o.x, this.y - o.y, this.z - o.z);
  }
  dot(o: Vec3): number {
    return this.x * o.x + this.y * o.y + this.z * o.z;
  }
  normalize(): Vec3 {
    const len = Math.sqrt(this.dot(this));
    return new Vec3(this.x / len, this.y / len, this.z / len);
  }
}

export function main(origin: number[], direction: number[], center: number[], radius: number): number {
  const dir = Vec3.from(direction).normalize();
  const oc = Vec3.from(origin).sub(Vec3.from(center));
  const b = oc.dot(dir);
  const disc = b * b - (oc.dot(oc) - radius * radius);
  return disc < 0 ? -1 : -b - Math.sqrt(disc);
}
