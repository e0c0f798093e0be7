"use typeshade";
export function main(xs: number[]): [number, number] {
  class Running {
    n = 0;
    mean = 0;
    m2 = 0;
    add(x: number): void {
      const d = x - this.mean;
      this.mean += d / ++this.n;
      this.m2 += d * (x - this.mean);
    }
    variance(): number | undefined { return this.n > 1 ? this.m2 / (this.n - 1) : undefined; }
  }
  const stats = new Running();
  for (const x of xs) stats.add(x);
  return [stats.mean, stats.variance() ?? -1];
}
