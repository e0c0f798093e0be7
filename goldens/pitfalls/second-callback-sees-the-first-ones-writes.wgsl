fn chained_f(count: ptr<function, i32>, x: i32) -> i32 {
  *count += x;
  return x;
}

fn array_map_chained_f(count: ptr<function, i32>, list: array<i32, 2>) -> array<i32, 2> {
  var out: array<i32, 2>;
  for (var i = 0; i < 2; i++) {
    out[i] = chained_f(count, list[i]);
  }
  return out;
}

fn chained_f_1(count: i32, x: i32) -> i32 {
  return x * 100 + count;
}

fn array_map_chained_f_1(count: i32, list: array<i32, 2>) -> array<i32, 2> {
  var out: array<i32, 2>;
  for (var i = 0; i < 2; i++) {
    out[i] = chained_f_1(count, list[i]);
  }
  return out;
}

fn chained(seed: array<i32, 2>) -> array<i32, 2> {
  var count = 0;
  let _chain = array_map_chained_f(&count, seed);
  return array_map_chained_f_1(count, _chain);
}
