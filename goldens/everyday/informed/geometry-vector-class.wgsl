struct Vec {
  x: f32,
  y: f32,
}

fn Vec_new(x: f32, y: f32) -> Vec {
  var self_: Vec;
  self_.x = x;
  self_.y = y;
  return self_;
}

fn Vec_add(self_: Vec, argument0: Vec) -> Vec {
  let x = argument0.x;
  let y = argument0.y;
  return Vec_new(self_.x + x, self_.y + y);
}

fn Vec_get_length(self_: Vec) -> f32 {
  return _length_vec2(vec2f(self_.x, self_.y));
}

fn Vec_scale(self_: Vec, k: f32) -> Vec {
  return Vec_new(self_.x * k, self_.y * k);
}

fn Vec_new_i32_i32(x: i32, y: i32) -> Vec {
  var self_: Vec;
  self_.x = f32(x);
  self_.y = f32(y);
  return self_;
}

fn Vec_unit(self_: Vec) -> Vec {
  var chosen: Vec;
  if abs(Vec_get_length(self_)) > 0.0 {
    chosen = Vec_scale(self_, 1.0 / Vec_get_length(self_));
  } else {
    chosen = Vec_new_i32_i32(0, 0);
  }
  return chosen;
}

fn main(x: f32, y: f32) -> array<f32, 2> {
  let v = Vec_add(Vec_unit(Vec_new(x, y)), Vec_scale(Vec_new_i32_i32(1, 0), 0.5));
  return array<f32, 2>(v.x, v.y);
}

fn _unit_vec2(v: vec2f) -> f32 {
  let largest = max(abs(v.x), abs(v.y));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _length_vec2(v: vec2f) -> f32 {
  let unit = _unit_vec2(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}
