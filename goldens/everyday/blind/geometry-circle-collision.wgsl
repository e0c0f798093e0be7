struct Circle {
  x: f32,
  y: f32,
  r: f32,
}

fn overlaps(a: Circle, b: Circle) -> bool {
  let _base = a.x - b.x;
  let _base_1 = a.y - b.y;
  let _base_2 = a.r + b.r;
  return _base * _base + _base_1 * _base_1 < _base_2 * _base_2;
}

fn main_p(player: Circle, o: Circle) -> bool {
  return overlaps(player, o);
}
