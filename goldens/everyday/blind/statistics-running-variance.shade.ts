"use typeshade";

class RunningStats {
  count = 0;
  mean = 0;
  private m2 = 0;

  add(x: number): void {
    this.count++;
    const delta = x - this.mean;
    this.mean += delta / this.count;
    this.m2 += delta * (x - this.mean);
  }

  get variance(): number {
    return this.count > 1 ? this.m2 / (this.count - 1) : 0;
  }
}

export function main(samples: number[]): [number, number] {
  const stats = new RunningStats();
  for (const s of samples) stats.add(s);
  return [stats.mean, stats.variance];
}
