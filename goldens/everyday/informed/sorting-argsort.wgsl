fn main_f(v_: f32, i: i32) -> f32 {
  return f32(i);
}

fn array_map_main_f(list: array<f32, 4>) -> array<f32, 4> {
  var out: array<f32, 4>;
  for (var i = 0; i < 4; i++) {
    out[i] = main_f(list[i], i);
  }
  return out;
}

fn main_compare(values: array<f32, 4>, i: f32, j: f32) -> f32 {
  return values[i32(i)] - values[i32(j)];
}

fn sort_part_f32_main_compare(values: array<f32, 4>, list: ptr<function, array<f32, 4>>, start: i32, end: i32) {
  for (var next = start + 1; next < end; next++) {
    let moved = (*list)[next];
    var at = next;
    for (; at > start && main_compare(values, moved, (*list)[at - 1]) < 0.0; at--) {
      (*list)[at] = (*list)[at - 1];
    }
    (*list)[at] = moved;
  }
}

fn sort_short_f32_main_compare(values: array<f32, 4>, list: ptr<function, array<f32, 4>>) {
  sort_part_f32_main_compare(values, list, 0, 4);
}

fn main(a: f32, b: f32, c: f32, d: f32) -> array<f32, 4> {
  let values = array<f32, 4>(a, b, c, d);
  var _list = array_map_main_f(values);
  sort_short_f32_main_compare(values, &_list);
  let order = _list;
  var ranks = array<f32, 4>(0.0, 0.0, 0.0, 0.0);
  for (var _i = 0u; _i < 4u; _i++) {
    let rank = _i;
    let index = order[_i];
    ranks[i32(index)] = f32(rank) / 3.0;
  }
  return ranks;
}
