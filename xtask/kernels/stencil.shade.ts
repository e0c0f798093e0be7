"use typeshade";

declare const n: uniform<u32>;
declare const x: storage<array<f32>>;
declare const out: storage<array<f32>, "read_write">;

@compute([16, 16])
export function main(@builtin("global_invocation_id") id: vec3u) {
  if (id.x === 0 || id.y === 0 || id.x >= n - 1 || id.y >= n - 1) {
    return;
  }
  const i = id.y * n + id.x;
  out[i] = 0.2 * (x[i] + x[i - 1] + x[i + 1] + x[i - n] + x[i + n]);
}

export function kernel(x: array<f32>, out: array<f32>, n: u32): void {
  for (let row: u32 = 1; row < n - 1; row++) {
    for (let column: u32 = 1; column < n - 1; column++) {
      const i = row * n + column;
      out[i] = 0.2 * (x[i] + x[i - 1] + x[i + 1] + x[i - n] + x[i + n]);
    }
  }
}
