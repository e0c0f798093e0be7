struct Struct_x0_y0_x1_y1 {
  x0: f32,
  y0: f32,
  x1: f32,
  y1: f32,
}

fn bounds(points: array<array<f32, 2>, 3>) -> Struct_x0_y0_x1_y1 {
  var box = Struct_x0_y0_x1_y1(3.4028234663852886e+38, 3.4028234663852886e+38, -3.4028234663852886e+38, -3.4028234663852886e+38);
  for (var _i = 0u; _i < 3u; _i++) {
    let _at = _i;
    let x = points[_at][0];
    let y = points[_at][1];
    box.x0 = min(box.x0, x);
    box.y0 = min(box.y0, y);
    box.x1 = max(box.x1, x);
    box.y1 = max(box.y1, y);
  }
  return box;
}

fn main(x: f32, y: f32) -> Struct_x0_y0_x1_y1 {
  return bounds(array<array<f32, 2>, 3>(array<f32, 2>(0.0, 0.0), array<f32, 2>(3.0, 5.0), array<f32, 2>(x, y)));
}
