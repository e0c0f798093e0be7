"use typeshade";

function lerp(a: number, b: number, t: number) {
  return a + (b - a) * t;
}

export function main(src: number[], srcW: number, srcH: number, dstW: number, dstH: number): number[] {
  const dst = new Array(dstW * dstH);
  for (let y = 0; y < dstH; y++) {
    for (let x = 0; x < dstW; x++) {
      const fx = (x * (srcW - 1)) / (dstW - 1);
      const fy = (y * (srcH - 1)) / (dstH - 1);
      const x0 = Math.floor(fx), y0 = Math.floor(fy);
      const x1 = Math.min(x0 + 1, srcW - 1), y1 = Math.min(y0 + 1, srcH - 1);
      const top = lerp(src[y0 * srcW + x0], src[y0 * srcW + x1], fx - x0);
      const bottom = lerp(src[y1 * srcW + x0], src[y1 * srcW + x1], fx - x0);
      dst[y * dstW + x] = lerp(top, bottom, fy - y0);
    }
  }
  return dst;
}
