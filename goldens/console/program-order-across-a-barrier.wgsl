var<workgroup> tile: array<i32, 4>;

@group(0) @binding(0) var<storage, read_write> values: array<i32>;

@compute @workgroup_size(4)
fn rotate(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  tile[lane] = values[id.x];
  workgroupBarrier();
  let next = tile[(lane + 1u) % 4u];
  values[id.x] = next;
}
