"use typeshade";

declare const x: storage<array<f32>>;
declare const out: storage<array<f32>, "read_write">;

@compute([64])
export function main(@builtin("global_invocation_id") id: vec3u) {
  if (id.x < out.length) {
    out[id.x] = 0.5 * x[id.x] + out[id.x];
  }
}

export function kernel(x: array<f32>, out: array<f32>): void {
  for (let i: u32 = 0; i < out.length; i++) {
    out[i] = 0.5 * x[i] + out[i];
  }
}
