fn _mod(x: f32, y: f32) -> f32 {
  return x - y * floor(x / y);
}

fn leftover(a: i32, b: i32) -> i32 {
  return a % b;
}

fn weekdayShift(days: i32) -> i32 {
  var shift = days;
  shift %= 7;
  return shift;
}

fn leftovers(a: vec4i, b: vec4i) -> vec4i {
  return a % b;
}

fn truncatedAndFloored(a: f32, b: f32) -> vec2f {
  return vec2f(a % b, _mod(a, b));
}

@fragment
fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let a = -1 - i32(at.x);
  let right = leftover(a, 5000) == a && weekdayShift(a) <= 0;
  return select(vec4f(1.0, 0.0, 0.0, 1.0), vec4f(0.0, 1.0, 0.0, 1.0), right);
}
