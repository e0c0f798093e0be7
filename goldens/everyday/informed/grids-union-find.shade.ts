"use typeshade";
class Sets {
  parent = [-1, -1, -1, -1, -1, -1, -1, -1];
  count = 8;
  root(i: number): number {
    while (this.parent[i] >= 0) i = this.parent[i];
    return i;
  }
  join(a: number, b: number): void {
    const ra = this.root(a), rb = this.root(b);
    if (ra === rb) return;
    this.parent[ra] += this.parent[rb];
    this.parent[rb] = ra;
    this.count--;
  }
}
export function main(edges: number[]): [number, number] {
  const sets = new Sets();
  for (let e = 0; e < edges.length / 2; e++) sets.join(edges[2 * e], edges[2 * e + 1]);
  return [-Math.min(...sets.parent), 8 / sets.count];
}
