fn main_f(sigma: f32, v_: i32, i: i32) -> f32 {
  let _base = f32(i - 2);
  return exp(-(_base * _base) / (2.0 * (sigma * sigma)));
}

fn array_map_main_f(sigma: f32, list: array<i32, 5>) -> array<f32, 5> {
  var out: array<f32, 5>;
  for (var i = 0; i < 5; i++) {
    out[i] = main_f(sigma, list[i], i);
  }
  return out;
}

fn main_f_1(a: f32, b: f32) -> f32 {
  return a + b;
}

fn array_reduce_main_f(list: array<f32, 5>) -> f32 {
  var acc = list[0];
  for (var i = 1; i < 5; i++) {
    acc = main_f_1(acc, list[i]);
  }
  return acc;
}

fn main_f_2(total: f32, k: f32) -> f32 {
  return k / total;
}

fn array_map_main_f_1(total: f32, list: array<f32, 5>) -> array<f32, 5> {
  var out: array<f32, 5>;
  for (var i = 0; i < 5; i++) {
    out[i] = main_f_2(total, list[i]);
  }
  return out;
}

fn main(sigma: f32) -> array<f32, 5> {
  let raw = array_map_main_f(sigma, array<i32, 5>());
  let total = array_reduce_main_f(raw);
  return array_map_main_f_1(total, raw);
}
