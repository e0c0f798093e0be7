"use typeshade";

export function crossFade(
  from: Float32Array,
  to: Float32Array,
  progress: Float32Array,
  out: Float32Array,
  low: number,
  high: number,
): void {
  for (let i = 0; i < out.length; i++) {
    const t = Math.min(Math.max((progress[i] - low) / (high - low), 0), 1);
    const eased = t * t * t * (t * (6 * t - 15) + 10);
    out[i] = from[i] + eased * (to[i] - from[i]);
  }
}
