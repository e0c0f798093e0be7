fn main(r: f32, g: f32, b: f32) -> array<f32, 3> {
  var r_1 = r;
  var g_1 = g;
  var b_1 = b;
  r_1 /= 255.0;
  g_1 /= 255.0;
  b_1 /= 255.0;
  let max_ = max(max(r_1, g_1), b_1);
  let min_ = min(min(r_1, g_1), b_1);
  let l = (max_ + min_) / 2.0;
  if max_ == min_ {
    return array<f32, 3>(0.0, 0.0, l);
  }
  let d = max_ - min_;
  let s = select(d / (max_ + min_), d / (2.0 - max_ - min_), l > 0.5);
  var h = 0.0;
  switch select(select(select(-1, 2, max_ == b_1), 1, max_ == g_1), 0, max_ == r_1) {
    case 0: {
      h = (g_1 - b_1) / d + select(0.0, 6.0, g_1 < b_1);
    }
    case 1: {
      h = (b_1 - r_1) / d + 2.0;
    }
    case 2: {
      h = (r_1 - g_1) / d + 4.0;
    }
    default: {}
  }
  return array<f32, 3>(h * 60.0, s, l);
}
