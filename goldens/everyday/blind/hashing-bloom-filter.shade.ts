"use typeshade";

class BloomFilter {
  private bits = new Uint32Array(4);

  private index(key: number, i: number): number {
    return Math.imul(key + i * 101, 0x9e3779b1) >>> 25;
  }

  add(key: number) {
    for (let i = 0; i < 3; i++) {
      const bit = this.index(key, i);
      this.bits[bit >> 5] |= 1 << (bit & 31);
    }
  }

  has(key: number): boolean {
    for (let i = 0; i < 3; i++) {
      const bit = this.index(key, i);
      if (!(this.bits[bit >> 5] & (1 << (bit & 31)))) return false;
    }
    return true;
  }
}

export function main(items: number[], queries: number[]): boolean[] {
  const filter = new BloomFilter();
  items.forEach((item) => filter.add(item));
  return queries.map((q) => filter.has(q));
}
