"use typeshade";

// Which surface must a pond start with, for its ripples to meet in a given shape?

const DT = 0.2;

// Lets go of a square of water that is at rest. It is a little stiffer the higher it stands.
export function ripple(height: f32[], side: i32, steps: i32): void {
  const speed = new Float32Array(height.length);
  for (let step = 0; step < steps; step++) {
    for (let y = 1; y < side - 1; y++) {
      for (let x = 1; x < side - 1; x++) {
        const i = y * side + x;
        const around = height[i - 1] + height[i + 1] + height[i - side] + height[i + side];
        speed[i] += DT * (around - 4 * height[i] - 0.002 * height[i] ** 3);
      }
    }
    for (let i = 0; i < height.length; i++) height[i] += DT * speed[i];
  }
}

function miss(start: f32[], target: f32[], side: i32, steps: i32): f32 {
  const height = new Float32Array(start.length);
  // The rim stays level.
  for (let y = 1; y < side - 1; y++) {
    for (let x = 1; x < side - 1; x++) height[y * side + x] = start[y * side + x];
  }
  ripple(height, side, steps);
  let total = 0.0;
  for (let i = 0; i < height.length; i++) total += (height[i] - target[i]) ** 2;
  return total;
}

// Gives the miss, and fills one more array with its gradient for `start`.
export const missAndSlope = grad(miss);
