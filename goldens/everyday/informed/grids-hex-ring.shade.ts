"use typeshade";
export function main(radius: number): [number, number] {
  class Hex {
    constructor(public q: number, public r: number) {}
    get s(): number { return -this.q - this.r; }
    distance(): number { return (Math.abs(this.q) + Math.abs(this.r) + Math.abs(this.s)) / 2; }
  }
  let ring = 0, offset = 0;
  for (let q = -radius; q <= radius; q++) {
    for (let r = -radius; r <= radius; r++) {
      if (new Hex(q, r).distance() !== radius) continue;
      ring++;
      offset += q + Math.floor(r / 2);
    }
  }
  return [ring, offset];
}
