struct Params {
  gain: f32,
  offset: vec3f,
  skip: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> source: array<f32>;
@group(0) @binding(2) var<storage, read_write> heights: array<f32>;

@compute @workgroup_size(4)
fn raise(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&heights) || id.x == params.skip {
    return;
  }
  heights[id.x] += source[u32(i32(arrayLength(&source)) - 1) - id.x] * params.gain + params.offset.z;
}
