"use typeshade";

declare const n: uniform<u32>;
declare const x: storage<array<f32>>;
declare const y: storage<array<f32>>;
declare const out: storage<array<f32>, "read_write">;

@compute([16, 16])
export function main(@builtin("global_invocation_id") id: vec3u) {
  if (id.x >= n || id.y >= n) {
    return;
  }
  let sum = 0.0;
  for (let k: u32 = 0; k < n; k++) {
    sum += x[id.y * n + k] * y[k * n + id.x];
  }
  out[id.y * n + id.x] = sum;
}

export function kernel(x: array<f32>, y: array<f32>, out: array<f32>, n: u32): void {
  for (let row: u32 = 0; row < n; row++) {
    for (let column: u32 = 0; column < n; column++) {
      let sum = 0.0;
      for (let k: u32 = 0; k < n; k++) {
        sum += x[row * n + k] * y[k * n + column];
      }
      out[row * n + column] = sum;
    }
  }
}
