"use typeshade";

// Shares each mass between the two cells around its position, which lies from 0 up to 1.
export function deposit(positions: Float32Array, masses: Float32Array, grid: Float32Array): void {
  grid.fill(0);
  for (let i = 0; i < positions.length; i++) {
    const at = positions[i] * (grid.length - 1);
    const cell = Math.floor(at);
    grid[cell] += masses[i] * (1 - (at - cell));
    grid[cell + 1] += masses[i] * (at - cell);
  }
}
