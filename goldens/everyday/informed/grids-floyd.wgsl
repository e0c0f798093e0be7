fn main_f(v: f32) -> f32 {
  return select(v, -1.0, v == bitcast<f32>(_at_run_time(0x7f800000u)));
}

fn array_map_main_f(list: array<f32, 4>) -> array<f32, 4> {
  var out: array<f32, 4>;
  for (var i = 0; i < 4; i++) {
    out[i] = main_f(list[i]);
  }
  return out;
}

fn main(weight: f32) -> array<f32, 4> {
  let X = bitcast<f32>(_at_run_time(0x7f800000u));
  var d = array<array<f32, 4>, 4>(array<f32, 4>(0.0, 3.0, 9.0, X), array<f32, 4>(X, 0.0, weight, X), array<f32, 4>(1.0, X, 0.0, X), array<f32, 4>(X, 4.0, X, 0.0));
  for (var k = 0; k < 4; k++) {
    for (var i = 0; i < 4; i++) {
      for (var j = 0; j < 4; j++) {
        d[i][j] = min(d[i][j], d[i][k] + d[k][j]);
      }
    }
  }
  return array_map_main_f(d[0]);
}

fn _at_run_time(value: u32) -> u32 {
  return value;
}
