"use typeshade";
class Recent {
  static readonly SIZE = 4;
  data = [0, 0, 0, 0];
  seen: number = 0;
  add(x: number): void { this.data[this.seen++ % Recent.SIZE] = x; }
  back(k = 0): number | undefined {
    const i = this.seen - 1 - k;
    return i < 0 ? undefined : this.data[i % Recent.SIZE];
  }
}
export function main(xs: number[]): number[] {
  const recent = new Recent();
  for (const x of xs) recent.add(x);
  return [recent.back() ?? -1, recent.back(3) ?? -1, recent.seen / Recent.SIZE];
}
