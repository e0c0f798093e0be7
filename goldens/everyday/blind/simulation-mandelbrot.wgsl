fn main(cx: f32, cy: f32, maxIter: f32) -> f32 {
  var x = 0.0;
  var y = 0.0;
  var iter = 0;
  while x * x + y * y <= 4.0 && f32(iter) < maxIter {
    let xt = x * x - y * y + cx;
    y = 2.0 * x * y + cy;
    x = xt;
    iter++;
  }
  return f32(iter);
}
