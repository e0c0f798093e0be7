"use typeshade";
type Shape = { kind: "circle" | "rect" | "triangle"; a: number; b?: number };
function area({ kind, a, b = a }: Shape): number {
  if (kind === "circle") return Math.PI * a * b;
  return kind === "rect" ? a * b : (1 / 2) * a * b;
}
export function main(size: number): number[] {
  return [area({ kind: "circle", a: size }), area({ kind: "rect", a: 3, b: size }), area({ kind: "triangle", a: 3 })];
}
