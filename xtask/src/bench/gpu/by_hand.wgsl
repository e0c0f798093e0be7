// The benchmark puts four constants before this: the workgroup's size X by Y, the side N of the
// square arrays, and EACH, which is a count of workgroups, rows or cells as the entry says.
// The sizes are known to be powers of two, so almost nothing is guarded.

@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(0) var<storage> x4: array<vec4f>;
@group(0) @binding(1) var<storage> y: array<f32>;
@group(0) @binding(1) var<storage> y4: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<storage, read_write> out4: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> partials: array<f32>;

const QUADS = N * N / 4u;

@compute @workgroup_size(X)
fn saxpy(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let i = id.x + id.y * groups.x * X;
  out4[i] = 0.5 * x4[i] + out4[i];
}

@compute @workgroup_size(X)
fn copy(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let i = id.x + id.y * groups.x * X;
  out4[i] = x4[i];
}

var<workgroup> sums: array<f32, 256>;

// The sum of all lanes' values, in lane 0. It keeps no particular order.
fn fold(lane: u32, value: f32) -> f32 {
  sums[lane] = value;
  workgroupBarrier();
  var total = 0.0;
  if lane < 16u {
    for (var i = 0u; i < 16u; i++) {
      total += sums[lane + 16u * i];
    }
    sums[lane] = total;
  }
  workgroupBarrier();
  if lane == 0u {
    for (var i = 1u; i < 16u; i++) {
      total += sums[i];
    }
  }
  return total;
}

// EACH workgroups stride over the array.
@compute @workgroup_size(256)
fn sum(@builtin(global_invocation_id) id: vec3u) {
  var own = vec4f();
  for (var step = 0u; step < QUADS / (EACH * 256u); step++) {
    own += x4[id.x + step * EACH * 256u];
  }
  let total = fold(id.x % 256u, dot(own, vec4f(1.0)));
  if id.x % 256u == 0u {
    partials[id.x / 256u] = total;
  }
}

@compute @workgroup_size(256)
fn dot_product(@builtin(global_invocation_id) id: vec3u) {
  var own = vec4f();
  for (var step = 0u; step < QUADS / (EACH * 256u); step++) {
    let i = id.x + step * EACH * 256u;
    own += x4[i] * y4[i];
  }
  let total = fold(id.x % 256u, dot(own, vec4f(1.0)));
  if id.x % 256u == 0u {
    partials[id.x / 256u] = total;
  }
}

@compute @workgroup_size(256)
fn finish(@builtin(local_invocation_index) lane: u32) {
  var own = 0.0;
  for (var i = lane; i < EACH; i += 256u) {
    own += partials[i];
  }
  let total = fold(lane, own);
  if lane == 0u {
    out[0] = total;
  }
}

var<workgroup> bins: array<atomic<u32>, 256>;

// EACH workgroups stride over the array, each with bins of its own.
@compute @workgroup_size(256)
fn histogram(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  atomicStore(&bins[lane], 0u);
  workgroupBarrier();
  for (var step = 0u; step < QUADS / (EACH * 256u); step++) {
    let bin = min(vec4u(x4[id.x + step * EACH * 256u] * 256.0), vec4u(255u));
    atomicAdd(&bins[bin.x], 1u);
    atomicAdd(&bins[bin.y], 1u);
    atomicAdd(&bins[bin.z], 1u);
    atomicAdd(&bins[bin.w], 1u);
  }
  workgroupBarrier();
  atomicAdd(&counts[lane], atomicLoad(&bins[lane]));
}

// An invocation slides down EACH rows of one column.
@compute @workgroup_size(X, Y)
fn stencil(@builtin(global_invocation_id) id: vec3u) {
  if id.x == 0u || id.x == N - 1u {
    return;
  }
  let top = id.y * EACH;
  var above = x[(max(top, 1u) - 1u) * N + id.x];
  var here = x[top * N + id.x];
  for (var step = 0u; step < EACH; step++) {
    let row = top + step;
    let i = row * N + id.x;
    let below = x[min(row + 1u, N - 1u) * N + id.x];
    let mean = 0.2 * (here + x[i - 1u] + x[i + 1u] + above + below);
    if row != 0u && row != N - 1u {
      out[i] = mean;
    }
    above = here;
    here = below;
  }
}

@compute @workgroup_size(X, Y)
fn matmul(@builtin(global_invocation_id) id: vec3u) {
  var total = 0.0;
  for (var k = 0u; k < N; k++) {
    total += x[id.y * N + k] * y[k * N + id.x];
  }
  out[id.y * N + id.x] = total;
}

var<workgroup> left: array<array<vec4f, 4>, 64>;
var<workgroup> right: array<array<vec4f, 16>, 16>;

// A workgroup makes 64 by 64 cells from slabs 16 deep in workgroup memory, 4 by 4 to an invocation.
@compute @workgroup_size(16, 16)
fn matmul_tiled(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_id) lane: vec3u,
  @builtin(local_invocation_index) slot: u32,
) {
  let row = lane.y * 4u;
  var cells = mat4x4f();
  for (var k = 0u; k < N; k += 16u) {
    left[slot / 4u][slot % 4u] = x4[((group.y * 64u + slot / 4u) * N + k) / 4u + slot % 4u];
    right[lane.y][lane.x] = y4[((k + lane.y) * N + group.x * 64u) / 4u + lane.x];
    workgroupBarrier();
    for (var q = 0u; q < 4u; q++) {
      let b = mat4x4f(
        right[4u * q][lane.x], right[4u * q + 1u][lane.x],
        right[4u * q + 2u][lane.x], right[4u * q + 3u][lane.x],
      );
      cells[0] = accumulate(cells[0], left[row][q], b);
      cells[1] = accumulate(cells[1], left[row + 1u][q], b);
      cells[2] = accumulate(cells[2], left[row + 2u][q], b);
      cells[3] = accumulate(cells[3], left[row + 3u][q], b);
    }
    workgroupBarrier();
  }
  let first = ((group.y * 64u + row) * N + group.x * 64u) / 4u + lane.x;
  out4[first] = cells[0];
  out4[first + N / 4u] = cells[1];
  out4[first + N / 2u] = cells[2];
  out4[first + 3u * N / 4u] = cells[3];
}

fn accumulate(total: vec4f, a: vec4f, b: mat4x4f) -> vec4f {
  return total + a.x * b[0] + a.y * b[1] + a.z * b[2] + a.w * b[3];
}
