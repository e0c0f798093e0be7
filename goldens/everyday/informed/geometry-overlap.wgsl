struct Rect {
  x: f32,
  y: f32,
  w: f32,
  h: f32,
}

struct Optional_Rect {
  value: Rect,
  present: bool,
}

struct Optional_f32 {
  value: f32,
  present: bool,
}

fn overlap(a: Rect, b: Rect) -> Optional_Rect {
  let x = max(a.x, b.x);
  let y = max(a.y, b.y);
  let w = min(a.x + a.w, b.x + b.w) - x;
  let h = min(a.y + a.h, b.y + b.h) - y;
  var chosen: Optional_Rect;
  if w > 0.0 && h > 0.0 {
    chosen = Optional_Rect(Rect(x, y, w, h), true);
  } else {
    chosen = Optional_Rect();
  }
  return chosen;
}

fn main(box: Rect) -> f32 {
  let both = overlap(box, Rect(0.0, 0.0, box.w, box.h));
  var _value: Optional_f32;
  if both.present {
    _value = Optional_f32(both.value.w, true);
  } else {
    _value = Optional_f32();
  }
  var _value_1: Optional_f32;
  if both.present {
    _value_1 = Optional_f32(both.value.h, true);
  } else {
    _value_1 = Optional_f32();
  }
  let shared_ = select(0.0, _value.value, _value.present) * select(0.0, _value_1.value, _value_1.present);
  return shared_ / (2.0 * box.w * box.h - shared_);
}
