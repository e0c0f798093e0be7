"use typeshade";

// A string whose ends are held.
export function vibrate(heights: Float32Array, speeds: Float32Array, tension: number, steps: number): void {
  for (let step = 0; step < steps; step++) {
    for (let i = 1; i < heights.length - 1; i++) {
      speeds[i] += tension * (heights[i - 1] - 2 * heights[i] + heights[i + 1]);
    }
    for (let i = 1; i < heights.length - 1; i++) heights[i] += speeds[i];
  }
}
