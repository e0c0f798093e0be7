fn power(r: f32, g: f32) -> f32 {
  return pow(r, g);
}

fn tower(a: f32, b: f32, c: f32) -> f32 {
  return 2.0 * pow(a, pow(b, c));
}

fn perLane(r: vec2f, g: vec2f) -> vec2f {
  return pow(r, g);
}

fn wholeExponents(x: f32) -> array<f32, 2> {
  return array<f32, 2>(x * x, x * x * x);
}
