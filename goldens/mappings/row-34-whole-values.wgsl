fn lastSquare(n: i32) -> i32 {
  var square = 0;
  for (var i = 0; i <= n; i++) {
    square = i * i;
  }
  return square;
}

fn lastArea(n: i32) -> f32 {
  var area = 0.0;
  for (var i = 0; i <= n; i++) {
    area = f32(i) * f32(i);
  }
  return area;
}
