"use typeshade";

// Large primitives that cross the near and far planes and each other, with every kind of varying.

class Shard {
  @builtin("position") clip: vec4;
  @location(0) spatial: vec2;
  @location(1) @interpolate("linear") planar: f32;
  @location(2) @interpolate("flat") first: f32;
}

@vertex
export function place(@location(0) position: vec4, @location(1) shift: vec2, @builtin("vertex_index") index: u32): Shard {
  const own = fract(vec2(0.618, 0.377) * f32(index));
  return { clip: position + vec4(shift, 0, 0), spatial: own, planar: own.y, first: own.x };
}

@fragment
export function paint(shard: Shard, @builtin("front_facing") isFront: bool): vec4 {
  if (distance(shard.spatial, vec2(0.5)) < 0.08) discard;
  return vec4(shard.spatial.x, isFront ? shard.planar : shard.clip.z, shard.first, 0.3 + 0.6 * shard.spatial.y);
}
