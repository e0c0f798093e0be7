struct Point {
  x: f32,
  y: f32,
}

struct Path {
  points: array<Point, 3>,
  steps: i32,
}

fn shifted(p: Point, by: f32) -> Point {
  return Point(p.x, p.y + by);
}

fn build(start: Point, i: i32) -> Path {
  var path = Path(array<Point, 3>(start, shifted(start, 1.0), Point(0.0, 0.0)), 0);
  path.points[2].x = path.points[1].y * 2.0;
  path.points[i] = shifted(path.points[i], 10.0);
  path.steps += 3;
  return path;
}

fn element(xs: array<i32, 4>, i: i32) -> i32 {
  return xs[i];
}
