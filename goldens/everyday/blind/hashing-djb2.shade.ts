"use typeshade";

export function main(codes: number[]): number {
  let hash = 5381;
  for (let i = 0; i < codes.length; i++) {
    hash = ((hash << 5) + hash + codes[i]) | 0;
  }
  return hash >>> 16;
}
