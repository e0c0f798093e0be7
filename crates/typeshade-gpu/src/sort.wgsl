// A stable radix sort of keys and their values, eight bits at a time and 2,048 pairs to a workgroup.

@group(0) @binding(0) var<storage, read_write> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> new_keys: array<u32>;
@group(0) @binding(3) var<storage, read_write> new_values: array<u32>;
// For each digit and tile: `count` stores how many keys have it, and `place` reads where they go.
@group(0) @binding(4) var<storage, read_write> starts: array<u32>;
@group(0) @binding(5) var<uniform> job: Job;

struct Job {
  length: u32,
  tiles: u32,
  shift: u32,
  // The words of an element, for `gather`.
  words: u32,
}

struct Where {
  @builtin(workgroup_id) id: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
}

const TILE = 2048u;

fn tile_of(here: Where) -> u32 {
  return here.id.x + here.id.y * here.groups.x;
}

fn digit_of(key: u32) -> u32 {
  return (key >> job.shift) & 255u;
}

// The padding of the last tile sorts after everything.
fn key_at(at: u32) -> u32 {
  return select(0xffffffffu, keys[min(at, job.length - 1u)], at < job.length);
}

// First one bit for each lane of each band of 32, by digit. Then the tile, in its new order.
var<workgroup> tile: array<atomic<u32>, TILE>;
// The keys that each band has seen of each digit, two bands to a word.
var<workgroup> seen: array<atomic<u32>, 1024>;
var<workgroup> sums: array<u32, 256>;
var<workgroup> row_sums: array<u32, 16>;

@compute @workgroup_size(256)
fn count(here: Where) {
  let first = tile_of(here) * TILE + here.lane;
  atomicStore(&seen[here.lane], 0u);
  var own: array<u32, 8>;
  for (var round = 0u; round < 8u; round++) {
    own[round] = key_at(first + round * 256u);
  }
  workgroupBarrier();
  for (var round = 0u; round < 8u; round++) {
    atomicAdd(&seen[digit_of(own[round])], 1u);
  }
  workgroupBarrier();
  if tile_of(here) < job.tiles {
    starts[here.lane * job.tiles + tile_of(here)] = atomicLoad(&seen[here.lane]);
  }
}

// The sum of the earlier lanes' values.
fn sum_before(lane: u32, value: u32) -> u32 {
  sums[lane] = value;
  workgroupBarrier();
  var before = 0u;
  for (var at = 0u; at < 16u; at++) {
    before += select(0u, sums[(lane & ~15u) + at], at < (lane & 15u));
  }
  if (lane & 15u) == 15u {
    row_sums[lane >> 4u] = before + value;
  }
  workgroupBarrier();
  for (var row = 0u; row < 16u; row++) {
    before += select(0u, row_sums[row], row < (lane >> 4u));
  }
  return before;
}

// Orders a tile in workgroup memory first, so that neighbouring lanes store side by side.
@compute @workgroup_size(256)
fn place(here: Where) {
  let lane = here.lane;
  let band = lane >> 5u;
  let bit = 1u << (lane & 31u);
  let half = (band & 1u) * 16u;
  let first = tile_of(here) * TILE + band * 256u + (lane & 31u);
  var own: array<u32, 8>;
  var own_values: array<u32, 8>;
  for (var round = 0u; round < 8u; round++) {
    own[round] = key_at(first + round * 32u);
    own_values[round] = values[min(first + round * 32u, job.length - 1u)];
    atomicStore(&tile[round * 256u + lane], 0u);
    atomicStore(&seen[(round >> 1u) * 256u + lane], 0u);
  }
  let start = starts[lane * job.tiles + min(tile_of(here), job.tiles - 1u)];
  workgroupBarrier();

  var ranks: array<u32, 8>;
  for (var round = 0u; round < 8u; round++) {
    let digit = digit_of(own[round]);
    atomicOr(&tile[band * 256u + digit], bit);
    workgroupBarrier();
    let peers = atomicLoad(&tile[band * 256u + digit]);
    let earlier = peers & (bit - 1u);
    ranks[round] = ((atomicLoad(&seen[(band >> 1u) * 256u + digit]) >> half) & 0xffffu) + countOneBits(earlier);
    workgroupBarrier();
    if earlier == 0u {
      atomicAdd(&seen[(band >> 1u) * 256u + digit], countOneBits(peers) << half);
    }
    atomicAnd(&tile[band * 256u + digit], ~bit);
  }
  workgroupBarrier();

  // Each lane now stands for a digit, and turns the bands' counts into places in the tile.
  var pairs: array<u32, 4>;
  var total = 0u;
  for (var pair = 0u; pair < 4u; pair++) {
    let counts = atomicLoad(&seen[pair * 256u + lane]);
    pairs[pair] = total * 0x10001u + (counts << 16u);
    total += (counts & 0xffffu) + (counts >> 16u);
  }
  let before = sum_before(lane, total);
  for (var pair = 0u; pair < 4u; pair++) {
    atomicStore(&seen[pair * 256u + lane], pairs[pair] + before * 0x10001u);
  }
  sums[lane] = start - before;
  workgroupBarrier();

  for (var round = 0u; round < 8u; round++) {
    ranks[round] += (atomicLoad(&seen[(band >> 1u) * 256u + digit_of(own[round])]) >> half) & 0xffffu;
    atomicStore(&tile[ranks[round]], own[round]);
  }
  workgroupBarrier();
  let filled = job.length - min(tile_of(here) * TILE, job.length);
  var places: array<u32, 8>;
  for (var round = 0u; round < 8u; round++) {
    let at = round * 256u + lane;
    let key = atomicLoad(&tile[at]);
    places[round] = sums[digit_of(key)] + at;
    if at < filled {
      new_keys[places[round]] = key;
    }
  }
  workgroupBarrier();
  for (var round = 0u; round < 8u; round++) {
    atomicStore(&tile[ranks[round]], own_values[round]);
  }
  workgroupBarrier();
  for (var round = 0u; round < 8u; round++) {
    let at = round * 256u + lane;
    if at < filled {
      new_values[places[round]] = atomicLoad(&tile[at]);
    }
  }
}

// The entries below take one word in each lane.

@compute @workgroup_size(256)
fn number(here: Where) {
  let at = tile_of(here) * 256u + here.lane;
  if at < job.length {
    values[at] = at;
  }
}

// `values` holds the old place of each element of `new_keys`, and `new_values` gets them in order.
@compute @workgroup_size(256)
fn gather(here: Where) {
  let at = tile_of(here) * 256u + here.lane;
  if at < job.length * job.words {
    new_values[at] = new_keys[values[at / job.words] * job.words + at % job.words];
  }
}

// `values` holds the old place of each sorted key, where `new_values` gets its rank among its equals.
@compute @workgroup_size(256)
fn rank(here: Where) {
  let at = tile_of(here) * 256u + here.lane;
  if at >= job.length {
    return;
  }
  var first = at;
  var reach = 1u;
  for (; reach <= first && keys[first - min(reach, first)] == keys[at]; reach *= 2u) {
    first -= reach;
  }
  for (; reach > 0u; reach /= 2u) {
    first -= select(0u, reach, reach <= first && keys[first - min(reach, first)] == keys[at]);
  }
  new_values[values[at]] = at - first;
}
