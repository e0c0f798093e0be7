struct Results {
  word: u32,
  real: f32,
  lanes: vec2f,
}

struct Cell_u32 {
  value: u32,
}

struct Cell_vec2 {
  value: vec2f,
}

fn pick_u32(xs: array<u32, 3>, i: i32) -> u32 {
  return xs[i];
}

fn gap_u32(a: u32, b: u32) -> u32 {
  return a - b;
}

fn pick_f32(xs: array<f32, 3>, i: i32) -> f32 {
  return xs[i];
}

fn gap_f32(a: f32, b: f32) -> f32 {
  return a - b;
}

fn gap_vec2(a: vec2f, b: vec2f) -> vec2f {
  return a - b;
}

fn functions(words: array<u32, 3>, floats: array<f32, 3>, v: vec2f) -> Results {
  return Results(gap_u32(pick_u32(words, 0), 5u), gap_f32(pick_f32(floats, 2), floats[0]), gap_vec2(v, v.yx));
}

fn Cell_u32_new(value: u32) -> Cell_u32 {
  var self_: Cell_u32;
  self_.value = value;
  return self_;
}

fn Cell_vec2_new(value: vec2f) -> Cell_vec2 {
  var self_: Cell_vec2;
  self_.value = value;
  return self_;
}

fn Cell_u32_exchange(self_: ptr<function, Cell_u32>, next: u32) -> u32 {
  let old = (*self_).value;
  (*self_).value = next;
  return old;
}

fn Cell_vec2_exchange(self_: ptr<function, Cell_vec2>, next: vec2f) -> vec2f {
  let old = (*self_).value;
  (*self_).value = next;
  return old;
}

fn classes(n: u32, v: vec2f) -> Results {
  var counter = Cell_u32_new(n);
  var place = Cell_vec2_new(v);
  let word = Cell_u32_exchange(&counter, 4000000000u);
  let before = Cell_vec2_exchange(&place, v * 2.0);
  return Results(counter.value + word, before.y, place.value);
}
