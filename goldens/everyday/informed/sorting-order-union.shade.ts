"use typeshade";
type Order = "asc" | "desc";
function before(a: number, b: number, order: Order = "asc"): boolean {
  return order === "asc" ? a < b : a > b;
}
export function main(xs: number[], down: boolean): void {
  const order = down ? "desc" : "asc";
  for (let i = 0; i < xs.length - 1; i++) {
    let best = i;
    for (let j = i + 1; j < xs.length; j++) if (before(xs[j], xs[best], order)) best = j;
    if (best !== i) [xs[i], xs[best]] = [xs[best], xs[i]];
  }
}
