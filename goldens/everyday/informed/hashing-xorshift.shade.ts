"use typeshade";
class Rng {
  state: number;
  constructor(seed: number) { this.state = seed || 2463534242; }
  next(): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) / 2 ** 32;
  }
}
export function main(seed: number): number[] {
  const rng = new Rng(seed);
  return [rng.next(), rng.next(), Math.floor(rng.next() * 6) + 1];
}
