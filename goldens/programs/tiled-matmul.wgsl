struct Gemm {
  rows: u32,
  inner: u32,
  columns: u32,
  transposeB: u32,
  alpha: f32,
  beta: f32,
}

const TILE: u32 = 8u;

var<workgroup> tileA: array<f32, 64>;
var<workgroup> tileB: array<f32, 64>;

@group(0) @binding(0) var<uniform> gemm: Gemm;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;

fn cellOfA(row: u32, k: u32) -> f32 {
  if row >= gemm.rows || k >= gemm.inner {
    return 0.0;
  }
  return a[row * gemm.inner + k];
}

fn cellOfB(k: u32, column: u32) -> f32 {
  if k >= gemm.inner || column >= gemm.columns {
    return 0.0;
  }
  if gemm.transposeB != 0u {
    return b[column * gemm.inner + k];
  }
  return b[k * gemm.columns + column];
}

fn tileProduct(local: vec2u) -> f32 {
  var partial = 0.0;
  for (var k = 0u; k < TILE; k++) {
    partial += tileA[local.y * TILE + k] * tileB[k * TILE + local.x];
  }
  return partial;
}

@compute @workgroup_size(8, 8)
fn multiply(@builtin(global_invocation_id) cell: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let row = cell.y;
  let column = cell.x;
  let slot = local.y * TILE + local.x;
  let tileCount = (gemm.inner + TILE - 1u) / TILE;
  var total = 0.0;
  for (var tile = 0u; tile < tileCount; tile++) {
    tileA[slot] = cellOfA(row, tile * TILE + local.x);
    tileB[slot] = cellOfB(tile * TILE + local.y, column);
    workgroupBarrier();
    total += tileProduct(local.xy);
    workgroupBarrier();
  }
  if row < gemm.rows && column < gemm.columns {
    let at = row * gemm.columns + column;
    c[at] = gemm.alpha * total + gemm.beta * c[at];
  }
}
