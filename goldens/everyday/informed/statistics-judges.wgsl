fn main_compare(x: f32, y: f32) -> f32 {
  return y - x;
}

fn sort_part_f32_main_compare(list: ptr<function, array<f32, 5>>, start: i32, end: i32) {
  for (var next = start + 1; next < end; next++) {
    let moved = (*list)[next];
    var at = next;
    for (; at > start && main_compare(moved, (*list)[at - 1]) < 0.0; at--) {
      (*list)[at] = (*list)[at - 1];
    }
    (*list)[at] = moved;
  }
}

fn sort_short_f32_main_compare(list: ptr<function, array<f32, 5>>) {
  sort_part_f32_main_compare(list, 0, 5);
}

fn mean_f(s: f32, x: f32) -> f32 {
  return s + x;
}

fn array_reduce_mean_f(list: array<f32, 4>, init: f32) -> f32 {
  var acc = init;
  for (var i = 0; i < 4; i++) {
    acc = mean_f(acc, list[i]);
  }
  return acc;
}

fn mean(first: f32, rest: array<f32, 4>) -> f32 {
  return array_reduce_mean_f(rest, first) / 5.0;
}

fn mean_f_1(s: f32, x: f32) -> f32 {
  return s + x;
}

fn array_reduce_mean_f_1(list: array<f32, 2>, init: f32) -> f32 {
  var acc = init;
  for (var i = 0; i < 2; i++) {
    acc = mean_f_1(acc, list[i]);
  }
  return acc;
}

fn mean_1(first: f32, rest: array<f32, 2>) -> f32 {
  return array_reduce_mean_f_1(rest, first) / 3.0;
}

fn main(a: f32, b: f32) -> array<f32, 2> {
  let _d = array<f32, 5>(a, 8.0, 7.5, b, 9.0);
  var _list = array<f32, 5>();
  for (var _i = 0u; _i < 5u; _i++) {
    _list[_i] = _d[_i];
  }
  var _list_1 = _list;
  sort_short_f32_main_compare(&_list_1);
  let marks = _list_1;
  let best = marks[0];
  let others = array<f32, 4>(marks[1], marks[2], marks[3], marks[4]);
  let result = mean(best, array<f32, 4>(others[0], others[1], others[2], others[3]));
  var _list_2 = array<f32, 2>();
  for (var _i = 0u; _i < 2u; _i++) {
    _list_2[_i] = marks[2 + i32(_i)];
  }
  let _value = _list_2;
  return array<f32, 2>(result, mean_1(marks[1], array<f32, 2>(_value[0], _value[1])));
}
