"use typeshade";

declare const x: storage<array<f32>>;
declare const counts: storage<array<atomic<u32>>, "read_write">;

@compute([64])
export function main(@builtin("global_invocation_id") id: vec3u) {
  if (id.x < x.length) {
    atomicAdd(counts[min(u32(x[id.x] * 256.0), 255)], 1);
  }
}

export function kernel(x: array<f32>, counts: array<u32>): void {
  for (let i: u32 = 0; i < x.length; i++) {
    counts[min(u32(x[i] * 256.0), 255)] += 1;
  }
}
