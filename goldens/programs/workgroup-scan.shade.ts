"use typeshade";

// An exclusive prefix sum of each block of 16 counts: up a tree of partial sums, and down it again.

const BLOCK: u32 = 16;

declare const counts: storage<array<u32>>;
declare const starts: storage<array<u32>, "read_write">;

let tree: workgroup<array<u32, 16>>;

@compute([16])
export function scan(@builtin("global_invocation_id") id: vec3u, @builtin("local_invocation_index") lane: u32): void {
  tree[lane] = counts[id.x];
  for (let span: u32 = 1; span < BLOCK; span *= 2) {
    workgroupBarrier();
    if ((lane + 1) % (2 * span) === 0) tree[lane] += tree[lane - span];
  }
  if (lane === BLOCK - 1) tree[lane] = 0;
  for (let span: u32 = BLOCK / 2; span > 0; span /= 2) {
    if ((lane + 1) % (2 * span) === 0) {
      const left = tree[lane - span];
      tree[lane - span] = tree[lane];
      tree[lane] += left;
    }
    workgroupBarrier();
  }
  starts[id.x] = tree[lane];
}
