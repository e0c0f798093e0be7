@group(0) @binding(0) var<storage, read> source: array<i32>;
@group(0) @binding(1) var<storage, read_write> dest: array<i32>;

@compute @workgroup_size(4)
fn negate(@builtin(global_invocation_id) id: vec3u) {
  let value = source[id.x];
  dest[id.x] = -value;
}
