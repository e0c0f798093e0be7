fn sub(a: array<f32, 3>, b: array<f32, 3>) -> array<f32, 3> {
  return array<f32, 3>(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

fn cross_(a: array<f32, 3>, b: array<f32, 3>) -> array<f32, 3> {
  return array<f32, 3>(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]);
}

fn main(a: array<f32, 3>, b: array<f32, 3>, c: array<f32, 3>) -> array<f32, 3> {
  let n = cross_(sub(b, a), sub(c, a));
  let len = _length_vec3(vec3f(n[0], n[1], n[2]));
  if !(abs(len) > 0.0) {
    return array<f32, 3>(0.0, 0.0, 0.0);
  }
  return array<f32, 3>(n[0] / len, n[1] / len, n[2] / len);
}

fn _unit_vec3(v: vec3f) -> f32 {
  let largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _length_vec3(v: vec3f) -> f32 {
  let unit = _unit_vec3(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}
