fn wave(h: f32) -> f32 {
  return h * h;
}

fn array_map_wave(list: array<f32, 4>) -> array<f32, 4> {
  var out: array<f32, 4>;
  for (var i = 0; i < 4; i++) {
    out[i] = wave(list[i]);
  }
  return out;
}

fn mapped(hills: array<f32, 4>) -> array<f32, 4> {
  return array_map_wave(hills);
}

fn folded_f(digits: ptr<function, f32>, h: f32) {
  *digits = *digits * 10.0 + h;
}

fn array_forEach_folded_f(digits: ptr<function, f32>, list: array<f32, 4>) {
  for (var i = 0; i < 4; i++) {
    folded_f(digits, list[i]);
  }
}

fn folded_f_1(s: f32, h: f32) -> f32 {
  return s * 2.0 + h;
}

fn array_reduce_folded_f(list: array<f32, 4>, init: f32) -> f32 {
  var acc = init;
  for (var i = 0; i < 4; i++) {
    acc = folded_f_1(acc, list[i]);
  }
  return acc;
}

fn folded_f_2(s: f32, h: f32) -> f32 {
  return s - h;
}

fn array_reduce_folded_f_1(list: array<f32, 4>) -> f32 {
  var acc = list[0];
  for (var i = 1; i < 4; i++) {
    acc = folded_f_2(acc, list[i]);
  }
  return acc;
}

fn folded(hills: array<f32, 4>) -> array<f32, 3> {
  var digits = 0.0;
  array_forEach_folded_f(&digits, hills);
  return array<f32, 3>(digits, array_reduce_folded_f(hills, 1.0), array_reduce_folded_f_1(hills));
}

fn searched_p(looks: ptr<function, i32>, cut: f32, h: f32) -> bool {
  *looks++;
  return h > cut;
}

fn array_some_searched_p(looks: ptr<function, i32>, cut: f32, list: array<f32, 4>) -> bool {
  var acc = false;
  for (var i = 0; i < 4; i++) {
    if searched_p(looks, cut, list[i]) {
      acc = true;
      break;
    }
  }
  return acc;
}

fn searched_p_1(looks: ptr<function, i32>, cut: f32, h: f32) -> bool {
  *looks += 10;
  return h <= cut;
}

fn array_every_searched_p(looks: ptr<function, i32>, cut: f32, list: array<f32, 4>) -> bool {
  var acc = true;
  for (var i = 0; i < 4; i++) {
    let result = searched_p_1(looks, cut, list[i]);
    if !result {
      acc = false;
      break;
    }
  }
  return acc;
}

fn searched(hills: array<f32, 4>, cut: f32) -> array<i32, 3> {
  var looks = 0;
  let found = array_some_searched_p(&looks, cut, hills);
  let below = array_every_searched_p(&looks, cut, hills);
  return array<i32, 3>(i32(found), i32(below), looks);
}
