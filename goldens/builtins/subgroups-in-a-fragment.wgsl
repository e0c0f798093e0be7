enable subgroups;

@fragment
fn shade(@location(0) colour: vec3f, @builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32) -> @location(0) vec4f {
  let value = subgroupAdd(colour);
  let mean = value / f32(size);
  let value_1 = subgroupExclusiveMul(colour);
  let value_2 = subgroupShuffle(colour.x + 1.0, lane);
  let before = value_1 * value_2;
  let value_3 = subgroupBallot(colour.y > 0.5);
  let votes = countOneBits(value_3.x);
  let value_4 = (subgroupExclusiveAdd(1u) == 0u);
  return vec4f(select(before, mean, value_4), f32(votes));
}
