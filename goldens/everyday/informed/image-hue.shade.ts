"use typeshade";
export function main(color: { r: number; g: number; b: number }): number {
  const { r, g, b } = color;
  const hi = Math.max(r, g, b), chroma = hi - Math.min(r, g, b);
  let h;
  if (!chroma) h = NaN;
  else if (hi === r) h = (g - b) / chroma;
  else if (hi === g) h = (b - r) / chroma + 2;
  else h = (r - g) / chroma + 4;
  return isNaN(h) ? -1 : (h * 60 + 360) % 360;
}
