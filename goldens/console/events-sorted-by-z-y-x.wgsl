@group(0) @binding(0) var<uniform> base: u32;

@compute @workgroup_size(2, 2, 2)
fn visit(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {}
