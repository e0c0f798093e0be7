const BLOCK: u32 = 16u;

var<workgroup> tree: array<u32, 16>;

@group(0) @binding(0) var<storage, read> counts: array<u32>;
@group(0) @binding(1) var<storage, read_write> starts: array<u32>;

@compute @workgroup_size(16)
fn scan(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  tree[lane] = counts[id.x];
  for (var span = 1u; span < BLOCK; span *= 2u) {
    workgroupBarrier();
    if (lane + 1u) % (2u * span) == 0u {
      tree[lane] += tree[lane - span];
    }
  }
  if lane == 15u {
    tree[lane] = 0u;
  }
  for (var span = 8u; span > 0u; span /= 2u) {
    if (lane + 1u) % (2u * span) == 0u {
      let left = tree[lane - span];
      tree[lane - span] = tree[lane];
      tree[lane] += left;
    }
    workgroupBarrier();
  }
  starts[id.x] = tree[lane];
}
