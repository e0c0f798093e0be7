@group(0) @binding(0) var<storage, read> a: array<u32>;
@group(0) @binding(1) var<storage, read> b: array<u32>;
@group(0) @binding(2) var<storage, read> c: array<u32>;
@group(0) @binding(3) var<storage, read> d: array<u32>;
@group(0) @binding(4) var<storage, read> e: array<u32>;
@group(0) @binding(5) var<storage, read> f: array<u32>;
@group(0) @binding(6) var<storage, read> g: array<u32>;
@group(0) @binding(7) var<storage, read_write> totals: array<u32>;

@compute @workgroup_size(2)
fn combine(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  let total = a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i];
  totals[i] = total;
}
