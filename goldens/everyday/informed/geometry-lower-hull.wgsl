struct Point {
  x: f32,
  y: f32,
}

struct Stack_array_Point_256 {
  items: array<Point, 256>,
  count: u32,
}

fn cross_(o: Point, a: Point, b: Point) -> f32 {
  return (a.x - o.x) * (b.y - o.y) - (a.y - o.y) * (b.x - o.x);
}

fn main_f(s: f32, p: Point) -> f32 {
  return s + p.x;
}

fn array_reduce_main_f(list: Stack_array_Point_256, init: f32) -> f32 {
  var acc = init;
  let _count = i32(list.count);
  for (var i = 0; i < min(_count, i32(list.count)); i++) {
    acc = main_f(acc, list.items[i]);
  }
  return acc;
}
