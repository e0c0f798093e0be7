"use typeshade";

function diffuse(from: Float32Array, to: Float32Array, width: number, height: number, rate: number): void {
  for (let y = 1; y < height - 1; y++) {
    for (let x = 1; x < width - 1; x++) {
      const i = y * width + x;
      to[i] = from[i] + rate * (from[i - 1] + from[i + 1] + from[i - width] + from[i + width] - 4 * from[i]);
    }
  }
}

export function conduct(
  plate: Float32Array,
  spare: Float32Array,
  width: number,
  height: number,
  rate: number,
  steps: number,
): void {
  for (let step = 0; step < steps; step += 2) {
    diffuse(plate, spare, width, height, rate);
    diffuse(spare, plate, width, height, rate);
  }
}
