struct Struct_x_y {
  x: f32,
  y: f32,
}

fn main(step_: f32, lift: f32) -> Struct_x_y {
  var pts = array<Struct_x_y, 4>(Struct_x_y(0.0, 0.0), Struct_x_y(1.0, lift), Struct_x_y(3.0, lift), Struct_x_y(4.0, 0.0));
  let t = step_ / 8.0;
  for (var n = 3; n != 0; n--) {
    for (var i = 0; i < n; i++) {
      pts[i] = Struct_x_y(pts[i].x * (1.0 - t) + pts[i + 1].x * t, pts[i].y * (1.0 - t) + pts[i + 1].y * t);
    }
  }
  return pts[0];
}
