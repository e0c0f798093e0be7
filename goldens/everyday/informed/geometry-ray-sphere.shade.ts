"use typeshade";
function roots(a: number, b: number, c: number): [number, number] | undefined {
  const d = b * b - 4 * a * c;
  if (d < 0) return;
  return [(-b - Math.sqrt(d)) / (2 * a), (-b + Math.sqrt(d)) / (2 * a)];
}
export function main(offset: number, radius: number): number {
  const hit = roots(1, -10, 25 + offset ** 2 - radius ** 2);
  return hit?.[0] ?? -1;
}
