fn halves_f(x: i32, k: i32) -> i32 {
  return x + k / 2;
}

fn array_map_halves_f(list: array<i32, 4>) -> array<i32, 4> {
  var out: array<i32, 4>;
  for (var i = 0; i < 4; i++) {
    out[i] = halves_f(list[i], i);
  }
  return out;
}

fn halves(xs: array<i32, 4>) -> array<i32, 4> {
  return array_map_halves_f(xs);
}

fn centred_f(x: f32, k: i32) -> f32 {
  return x * f32(k - 2);
}

fn array_map_centred_f(list: array<f32, 4>) -> array<f32, 4> {
  var out: array<f32, 4>;
  for (var i = 0; i < 4; i++) {
    out[i] = centred_f(list[i], i);
  }
  return out;
}

fn centred(xs: array<f32, 4>) -> array<f32, 4> {
  return array_map_centred_f(xs);
}
