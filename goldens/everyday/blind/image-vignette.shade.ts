"use typeshade";

function smoothstep(edge0: number, edge1: number, x: number): number {
  const t = Math.min(Math.max((x - edge0) / (edge1 - edge0), 0), 1);
  return t * t * (3 - 2 * t);
}

export function main(pixels: number[], size: { width: number; height: number }, strength: number): void {
  const cx = (size.width - 1) / 2;
  const cy = (size.height - 1) / 2;
  const maxDist = Math.sqrt(cx * cx + cy * cy);
  for (let i = 0; i < pixels.length; i++) {
    const dx = (i % size.width) - cx;
    const dy = Math.floor(i / size.width) - cy;
    pixels[i] *= 1 - strength * smoothstep(0.3, 1, Math.sqrt(dx * dx + dy * dy) / maxDist);
  }
}
