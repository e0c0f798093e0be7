fn main(x1: f32, y1: f32) -> array<f32, 2> {
  let dx = abs(x1);
  let dy = -abs(y1);
  let sx = sign(x1);
  let sy = sign(y1);
  var x = 0.0;
  var y = 0.0;
  var err = dx + dy;
  var n = 1;
  var sum = 0.0;
  while !(x == x1) || !(y == y1) {
    let e2 = 2.0 * err;
    if e2 >= dy {
      err += dy;
      x += sx;
    }
    if e2 <= dx {
      err += dx;
      y += sy;
    }
    n++;
    sum += x * y;
  }
  return array<f32, 2>(f32(n), sum / f32(n));
}
