// An exclusive scan, 1,024 counts to a workgroup.

@group(0) @binding(0) var<storage, read_write> counts: array<u32>;
// One for each workgroup: `scan` writes its total, and `spread` reads where it starts.
@group(0) @binding(1) var<storage, read_write> totals: array<u32>;
@group(0) @binding(2) var<uniform> job: Job;

struct Job {
  first: u32,
  neutral: u32,
  // The position of the operator in `Combine`.
  operation: u32,
  // The sign bit, if there is one.
  sign: u32,
}

fn combine(a: u32, b: u32) -> u32 {
  switch job.operation {
    case 1u { return a * b; }
    case 2u { return a & b; }
    case 3u { return a | b; }
    case 4u { return a ^ b; }
    case 5u { return min(a ^ job.sign, b ^ job.sign) ^ job.sign; }
    case 6u { return max(a ^ job.sign, b ^ job.sign) ^ job.sign; }
    default { return a + b; }
  }
}

var<workgroup> sums: array<u32, 256>;

@compute @workgroup_size(256)
fn scan(
  @builtin(workgroup_id) id: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  let group = id.x + id.y * groups.x;
  let start = group * 1024u + lane * 4u;
  let last = arrayLength(&counts) - 1u;
  var own: array<u32, 4>;
  var sum = job.neutral;
  for (var at = 0u; at < 4u; at++) {
    own[at] = select(job.neutral, counts[min(start + at, last)], start + at <= last);
    sum = combine(sum, own[at]);
  }
  for (var level = 0u; level < 8u; level++) {
    sums[lane] = sum;
    workgroupBarrier();
    if lane >= 1u << level {
      sum = combine(sums[lane - (1u << level)], sum);
    }
    workgroupBarrier();
  }
  sums[lane] = combine(job.first, sum);
  workgroupBarrier();
  if lane == 255u && group < arrayLength(&totals) {
    totals[group] = sums[lane];
  }
  var before = select(sums[max(lane, 1u) - 1u], job.first, lane == 0u);
  for (var at = 0u; at < 4u; at++) {
    if start + at <= last {
      counts[start + at] = before;
    }
    before = combine(before, own[at]);
  }
}

@compute @workgroup_size(256)
fn spread(
  @builtin(workgroup_id) id: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  let group = id.x + id.y * groups.x;
  for (var round = 0u; round < 4u; round++) {
    let at = group * 1024u + round * 256u + lane;
    if at < arrayLength(&counts) {
      counts[at] = combine(totals[group], counts[at]);
    }
  }
}
