fn stretch(xs: array<f32, 2>) -> array<f32, 4> {
  var wide = array<f32, 4>();
  for (var i = 0; i < 4; i++) {
    wide[i] = xs[i / 2];
  }
  return wide;
}

fn stairs(n: i32) -> vec2f {
  var truncated = 0.0;
  var exact = 0.0;
  for (var i = 0; i < n; i++) {
    truncated += f32(i / 4);
    exact += f32(i) / 4.0;
  }
  return vec2f(truncated, exact);
}
