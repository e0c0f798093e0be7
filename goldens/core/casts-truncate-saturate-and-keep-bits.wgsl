struct Converted {
  asSigned: i32,
  asUnsigned: u32,
}

fn fromFloat(x: f32) -> Converted {
  return Converted(i32(x), u32(x));
}

fn keepBits(s: i32, u: u32) -> Converted {
  return Converted(i32(u), u32(s));
}

fn throughFloat(n: i32) -> i32 {
  return i32(f32(n));
}

fn throughBool(n: i32) -> f32 {
  return f32(bool(n)) + f32(n > 3) * 2.0;
}

fn perLane(v: vec3f) -> vec3i {
  return vec3i(v);
}
