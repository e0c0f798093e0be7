"use typeshade";
export function main(sides: number, radius: number): number {
  const corner = (i: number) => {
    const angle = (i / sides) * 2 * Math.PI;
    return [radius * Math.cos(angle), radius * Math.sin(angle)] as const;
  };
  let perimeter = 0;
  for (let i = 0; i < sides; i++) {
    const [ax, ay] = corner(i - 1), [bx, by] = corner(i);
    perimeter += Math.hypot(bx - ax, by - ay);
  }
  return perimeter;
}
