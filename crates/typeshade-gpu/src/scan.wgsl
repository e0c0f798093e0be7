// An exclusive prefix sum, 1,024 counts to a workgroup.

@group(0) @binding(0) var<storage, read_write> counts: array<u32>;
// One for each workgroup: `scan` writes its total, and `spread` reads where it starts.
@group(0) @binding(1) var<storage, read_write> totals: array<u32>;
@group(0) @binding(2) var<uniform> first: u32;

var<workgroup> sums: array<u32, 256>;

@compute @workgroup_size(256)
fn scan(
  @builtin(workgroup_id) id: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  let group = id.x + id.y * groups.x;
  let start = group * 1024u + lane * 4u;
  let end = min(start + 4u, arrayLength(&counts));
  var own = 0u;
  for (var at = start; at < end; at++) {
    own += counts[at];
  }
  var sum = own;
  for (var stride = 1u; stride < 256u; stride *= 2u) {
    sums[lane] = sum;
    workgroupBarrier();
    if lane >= stride {
      sum += sums[lane - stride];
    }
    workgroupBarrier();
  }
  if lane == 255u && group < arrayLength(&totals) {
    totals[group] = first + sum;
  }
  var before = first + sum - own;
  for (var at = start; at < end; at++) {
    let count = counts[at];
    counts[at] = before;
    before += count;
  }
}

@compute @workgroup_size(256)
fn spread(
  @builtin(workgroup_id) id: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  let group = id.x + id.y * groups.x;
  let end = min(group * 1024u + 1024u, arrayLength(&counts));
  for (var at = group * 1024u + lane; at < end; at += 256u) {
    counts[at] += totals[group];
  }
}
