const SCORES = array<f32, 5>(12.0, 3.0, 25.0, 8.0, 19.0);

fn main_compare(a: f32, b: f32) -> f32 {
  return a - b;
}

fn sort_part_f32_main_compare(list: ptr<function, array<f32, 6>>, start: i32, end: i32) {
  for (var next = start + 1; next < end; next++) {
    let moved = (*list)[next];
    var at = next;
    for (; at > start && main_compare(moved, (*list)[at - 1]) < 0.0; at--) {
      (*list)[at] = (*list)[at - 1];
    }
    (*list)[at] = moved;
  }
}

fn sort_short_f32_main_compare(list: ptr<function, array<f32, 6>>) {
  sort_part_f32_main_compare(list, 0, 6);
}

fn reverse_f32(list: ptr<function, array<f32, 6>>) {
  let last = 5;
  for (var low = 0; low < (last + 1) / 2; low++) {
    let kept = (*list)[low];
    (*list)[low] = (*list)[last - low];
    (*list)[last - low] = kept;
  }
}

fn main(bonus: f32) -> array<f32, 3> {
  let all_ = array<f32, 6>(SCORES[0], SCORES[1], SCORES[2], SCORES[3], SCORES[4], 10.0 + bonus);
  var _list = array<f32, 6>();
  for (var _i = 0u; _i < 6u; _i++) {
    _list[_i] = all_[_i];
  }
  var _list_1 = _list;
  sort_short_f32_main_compare(&_list_1);
  var _list_2 = _list_1;
  reverse_f32(&_list_2);
  let _d = _list_2;
  var _list_3 = array<f32, 3>();
  for (var _i = 0u; _i < 3u; _i++) {
    _list_3[_i] = _d[0 + i32(_i)];
  }
  return _list_3;
}
