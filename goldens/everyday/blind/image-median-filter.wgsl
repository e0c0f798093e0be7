fn main_compare(a: f32, b: f32) -> f32 {
  return a - b;
}

fn sort_part_f32_main_compare(list: ptr<function, array<f32, 9>>, start: i32, end: i32) {
  for (var next = start + 1; next < end; next++) {
    let moved = (*list)[next];
    var at = next;
    for (; at > start && main_compare(moved, (*list)[at - 1]) < 0.0; at--) {
      (*list)[at] = (*list)[at - 1];
    }
    (*list)[at] = moved;
  }
}

fn sort_short_f32_main_compare(list: ptr<function, array<f32, 9>>) {
  sort_part_f32_main_compare(list, 0, 9);
}
