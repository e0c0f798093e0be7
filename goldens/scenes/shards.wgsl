struct Shard {
  @builtin(position) clip: vec4f,
  @location(0) spatial: vec2f,
  @location(1) @interpolate(linear) planar: f32,
  @location(2) @interpolate(flat) first: f32,
}

@vertex
fn place(@location(0) position: vec4f, @location(1) shift: vec2f, @builtin(vertex_index) index: u32) -> Shard {
  let own = fract(vec2f(0.618, 0.377) * f32(index));
  return Shard(position + vec4f(shift, 0.0, 0.0), own, own.y, own.x);
}

@fragment
fn paint(shard: Shard, @builtin(front_facing) isFront: bool) -> @location(0) vec4f {
  if _distance_vec2(shard.spatial, vec2f(0.5)) < 0.08 {
    discard;
  }
  return vec4f(shard.spatial.x, select(shard.clip.z, shard.planar, isFront), shard.first, 0.3 + 0.6 * shard.spatial.y);
}

fn _unit_vec2(v: vec2f) -> f32 {
  let largest = max(abs(v.x), abs(v.y));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _length_vec2(v: vec2f) -> f32 {
  let unit = _unit_vec2(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}

fn _distance_vec2(a: vec2f, b: vec2f) -> f32 {
  return _length_vec2(a - b);
}
