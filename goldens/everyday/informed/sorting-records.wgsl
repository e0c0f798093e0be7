struct Struct_id_score {
  id: f32,
  score: f32,
}

fn main_compare(p: Struct_id_score, q: Struct_id_score) -> f32 {
  let _value = q.score - p.score;
  return select(q.id - p.id, _value, abs(_value) > 0.0);
}

fn sort_part_Struct_id_score_main_compare(list: ptr<function, array<Struct_id_score, 4>>, start: i32, end: i32) {
  for (var next = start + 1; next < end; next++) {
    let moved = (*list)[next];
    var at = next;
    for (; at > start && main_compare(moved, (*list)[at - 1]) < 0.0; at--) {
      (*list)[at] = (*list)[at - 1];
    }
    (*list)[at] = moved;
  }
}

fn sort_short_Struct_id_score_main_compare(list: ptr<function, array<Struct_id_score, 4>>) {
  sort_part_Struct_id_score_main_compare(list, 0, 4);
}

fn main_f(argument0: Struct_id_score) -> f32 {
  let id = argument0.id;
  return id;
}

fn array_map_main_f(list: array<Struct_id_score, 4>) -> array<f32, 4> {
  var out: array<f32, 4>;
  for (var i = 0; i < 4; i++) {
    out[i] = main_f(list[i]);
  }
  return out;
}

fn main(a: f32, b: f32, c: f32) -> array<f32, 4> {
  var players = array<Struct_id_score, 4>(Struct_id_score(1.0, a), Struct_id_score(2.0, b), Struct_id_score(3.0, c), Struct_id_score(4.0, 5.0));
  sort_short_Struct_id_score_main_compare(&players);
  return array_map_main_f(players);
}
