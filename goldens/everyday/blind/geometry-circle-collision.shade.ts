"use typeshade";

interface Circle {
  x: number;
  y: number;
  r: number;
}

function overlaps(a: Circle, b: Circle): boolean {
  return (a.x - b.x) ** 2 + (a.y - b.y) ** 2 < (a.r + b.r) ** 2;
}

export function main(player: Circle, obstacles: Circle[]): boolean {
  return obstacles.some((o) => overlaps(player, o));
}
