struct Hill {
  height: f32,
}

fn writeCopy(a: f32, b: f32) -> array<f32, 3> {
  let hills = array<Hill, 2>(Hill(a), Hill(b));
  var total = 0.0;
  for (var _i = 0u; _i < 2u; _i++) {
    var h = hills[_i];
    h.height += 10.0;
    total += h.height;
  }
  return array<f32, 3>(total, hills[0].height, hills[1].height);
}

fn writeArray(a: f32, b: f32) -> f32 {
  var hills = array<Hill, 2>(Hill(a), Hill(b));
  var total = 0.0;
  for (var _i = 0u; _i < 2u; _i++) {
    let h = hills[_i];
    hills[1].height += 100.0;
    total += h.height;
  }
  return total;
}
