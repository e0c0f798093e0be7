struct Hit {
  depth: f32,
  id: i32,
}

fn nearer(p: Hit, q: Hit) -> array<Hit, 3> {
  var chosen: Hit;
  if p.depth < q.depth {
    chosen = p;
  } else {
    chosen = q;
  }
  chosen.id += 100;
  return array<Hit, 3>(chosen, p, q);
}

fn either(hot: bool, p: array<i32, 2>, q: array<i32, 2>) -> array<i32, 2> {
  var chosen: array<i32, 2>;
  if hot {
    chosen = p;
  } else {
    chosen = q;
  }
  return chosen;
}
