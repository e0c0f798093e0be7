"use typeshade";

export function main(pixels: number[]): number {
  const hist = new Uint32Array(256);
  for (const p of pixels) hist[p]++;
  const total = pixels.reduce((s, p) => s + p, 0);

  let weightB = 0, sumB = 0, best = 0, threshold = 0;
  for (let t = 0; t < 256; t++) {
    if (hist[t] === 0) continue;
    weightB += hist[t];
    const weightF = pixels.length - weightB;
    if (weightF === 0) break;
    sumB += t * hist[t];
    const between = weightB * weightF * (sumB / weightB - (total - sumB) / weightF) ** 2;
    if (between > best) {
      best = between;
      threshold = t;
    }
  }
  for (let i = 0; i < pixels.length; i++) pixels[i] = pixels[i] > threshold ? 255 : 0;
  return threshold;
}
