struct Point {
  x: f32,
  y: f32,
}

const CHUNK: i32 = 8;

fn cross_(o: Point, a: Point, b: Point) -> f32 {
  return (a.x - o.x) * (b.y - o.y) - (a.y - o.y) * (b.x - o.x);
}

fn slice_bound(bound: i32, length_: i32) -> i32 {
  return select(min(bound, length_), max(length_ + bound, 0), bound < 0);
}

fn main_compare(a: Point, b: Point) -> f32 {
  let _value = a.x - b.x;
  return select(a.y - b.y, _value, abs(_value) > 0.0);
}

fn prelude_sort_unsized_Point_main_compare_p(fault: u32) -> bool {
  return fault != 0u;
}
