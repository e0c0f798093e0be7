fn main_hit(hits: ptr<function, i32>) {
  *hits += 2;
}

fn main_turn(turns: ptr<function, i32>) {
  *turns++;
}

fn main(n: i32) -> array<i32, 2> {
  var hits = 0;
  var turns = 0;
  for (var i = 0; i < n; i++) {
    if i % 2 == 0 {
      main_hit(&hits);
    }
    main_turn(&turns);
  }
  return array<i32, 2>(hits, turns);
}
