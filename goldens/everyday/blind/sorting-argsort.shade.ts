"use typeshade";

export function main(depths: number[]): number[] {
  const order = depths.map((_, i) => i);
  order.sort((a, b) => depths[a] - depths[b]);
  return order;
}
