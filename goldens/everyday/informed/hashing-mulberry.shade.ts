"use typeshade";
export function main(seed: number, samples: number): [number, number] {
  function random(): number {
    let t = (seed += 0x6d2b79f5);
    t = Math.imul(t ^ (t >>> 15), t | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 4294967296;
  }
  let hits = 0;
  for (let i = 0; i < samples; i++) if (random() ** 2 + random() ** 2 < 1) hits++;
  return [(4 * hits) / samples, random()];
}
