"use typeshade";
function tiles({ width, height }: { width: number; height: number }, tile = 16) {
  const across = Math.ceil(width / tile), down = Math.ceil(height / tile);
  return { across, down, used: (width * height) / (across * down * tile ** 2) || 0 };
}
export function main(size: { width: number; height: number }): number[] {
  const { used, ...counts } = tiles(size);
  return [counts.across, counts.down, used, tiles(size, 7).across];
}
