"use typeshade";

// Each workgroup transforms 256 complex points, one butterfly to an invocation.

const POINTS: u32 = 256;
const HALF: u32 = 128;

declare const signals: storage<array<vec2>>;
declare const turns: storage<array<vec2>>;
declare const spectra: storage<array<vec2>, "read_write">;

let points: workgroup<array<vec2, 256>>;

@compute([128])
export function main(@builtin("workgroup_id") group: vec3u, @builtin("local_invocation_index") lane: u32) {
  const first = group.x * POINTS + lane;
  points[reverseBits(lane) >> 24] = signals[first];
  points[reverseBits(lane + HALF) >> 24] = signals[first + HALF];
  workgroupBarrier();
  for (let stage: u32 = 0; stage < 8; stage++) {
    const span: u32 = 1 << stage;
    const offset = lane & (span - 1);
    const top = (lane - offset) * 2 + offset;
    const turn = turns[offset << (7 - stage)];
    const even = points[top];
    const odd = points[top + span];
    const turned = vec2(odd.x * turn.x - odd.y * turn.y, odd.x * turn.y + odd.y * turn.x);
    points[top] = even + turned;
    points[top + span] = even - turned;
    workgroupBarrier();
  }
  spectra[first] = points[lane];
  spectra[first + HALF] = points[lane + HALF];
}
