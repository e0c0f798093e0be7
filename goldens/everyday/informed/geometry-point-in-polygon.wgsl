const POLY = array<array<f32, 2>, 5>(array<f32, 2>(), array<f32, 2>(4.0, 0.0), array<f32, 2>(4.0, 4.0), array<f32, 2>(2.0, 2.0), array<f32, 2>(0.0, 4.0));

fn main(x: f32, y: f32) -> bool {
  var inside = false;
  {
    var i = 0;
    var j = 4;
    loop {
      if !(i < 5) { break; }
      let _at = i;
      let xi = POLY[_at][0];
      let yi = POLY[_at][1];
      let _at_1 = j;
      let xj = POLY[_at_1][0];
      let yj = POLY[_at_1][1];
      if (yi > y) != (yj > y) && x < (xj - xi) * (y - yi) / (yj - yi) + xi {
        inside = !inside;
      }
      continuing {
        let _old = i;
        i = _old + 1;
        j = _old;
      }
    }
  }
  return inside;
}
