"use typeshade";

declare const n: uniform<u32>;
declare const out: storage<array<f32>, "read_write">;

function escapeTime(pixel: vec2u, side: u32): f32 {
  const c = vec2(pixel) * (3.0 / f32(side)) - vec2(2.0, 1.5);
  let z = vec2(0.0);
  let steps: i32 = 0;
  for (; steps < 256 && dot(z, z) <= 4.0; steps++) {
    z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
  }
  return f32(steps);
}

@compute([16, 16])
export function main(@builtin("global_invocation_id") id: vec3u) {
  if (id.x < n && id.y < n) {
    out[id.y * n + id.x] = escapeTime(id.xy, n);
  }
}

export function kernel(out: array<f32>, n: u32): void {
  for (let row: u32 = 0; row < n; row++) {
    for (let column: u32 = 0; column < n; column++) {
      out[row * n + column] = escapeTime(vec2u(column, row), n);
    }
  }
}
