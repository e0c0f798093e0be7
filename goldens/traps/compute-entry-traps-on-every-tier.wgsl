@group(0) @binding(0) var<storage, read_write> xs: array<f32>;

@compute @workgroup_size(4)
fn bump(@builtin(global_invocation_id) id: vec3u) {
  xs[id.x] += 1.0;
}
