@group(0) @binding(0) var<uniform> base: u32;
@group(0) @binding(1) var<storage, read_write> marks: array<u32>;

@compute @workgroup_size(3)
fn stamp(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
  if id.x < arrayLength(&marks) {
    marks[id.x] = base + group.x * 10u + lane;
  }
}
