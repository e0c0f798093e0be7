"use typeshade";
function gcd(a: number, b: number): number {
  while (b) [a, b] = [b, a % b];
  return Math.abs(a);
}
export function main(dx: number, dy: number) {
  const g = gcd(dx, dy);
  return { points: g + 1, stepX: dx / g, stepY: dy / g, midpointOnGrid: Number.isInteger(g / 2) };
}
