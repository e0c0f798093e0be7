"use typeshade";

// GLSL has subgroups of one invocation.

@fragment
export function shade(
  @location(0) colour: vec3,
  @builtin("subgroup_size") size: u32,
  @builtin("subgroup_invocation_id") lane: u32,
): vec4 {
  const mean = subgroupAdd(colour) / f32(size);
  const before = subgroupExclusiveMul(colour) * subgroupShuffle(colour.x + 1, lane);
  const votes = countOneBits(subgroupBallot(colour.y > 0.5).x);
  return vec4(subgroupElect() ? mean : before, f32(votes));
}
