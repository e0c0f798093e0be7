fn main_f_f(m: array<array<f32, 3>, 3>, r: i32, v_: f32, c: i32) -> f32 {
  return m[2 - c][r];
}

fn array_map_main_f_f(m: array<array<f32, 3>, 3>, r: i32, list: array<f32, 3>) -> array<f32, 3> {
  var out: array<f32, 3>;
  for (var i = 0; i < 3; i++) {
    out[i] = main_f_f(m, r, list[i], i);
  }
  return out;
}

fn main_f(m: array<array<f32, 3>, 3>, row: array<f32, 3>, r: i32) -> array<f32, 3> {
  return array_map_main_f_f(m, r, row);
}

fn array_map_main_f(m: array<array<f32, 3>, 3>) -> array<array<f32, 3>, 3> {
  var out: array<array<f32, 3>, 3>;
  for (var i = 0; i < 3; i++) {
    out[i] = main_f(m, m[i], i);
  }
  return out;
}

fn main(turns: f32, corner: f32) -> array<f32, 9> {
  var m = array<array<f32, 3>, 3>(array<f32, 3>(1.0, 2.0, 3.0), array<f32, 3>(4.0, 5.0, 6.0), array<f32, 3>(7.0, 8.0, corner));
  for (var t = _rem_pow2(_rem_pow2(turns, 4.0) + 4.0, 4.0); abs(t) > 0.0; t -= 1.0) {
    m = array_map_main_f(m);
  }
  return array<f32, 9>(m[0][0], m[0][1], m[0][2], m[1][0], m[1][1], m[1][2], m[2][0], m[2][1], m[2][2]);
}

fn _rem_pow2(x: f32, y: f32) -> f32 {
  let count = floor(abs(x) * bitcast<f32>(0x7f000000u - bitcast<u32>(y)));
  return bitcast<f32>(bitcast<u32>(abs(x) - count * y) | (bitcast<u32>(x) & 0x80000000u));
}
