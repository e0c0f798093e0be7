struct Recent {
  data: array<f32, 4>,
  seen: f32,
}

struct Optional_f32 {
  value: f32,
  present: bool,
}

const Recent_SIZE: f32 = 4.0;

fn Recent_back(self_: Recent, k: f32) -> Optional_f32 {
  let k_1 = i32(k);
  let i = self_.seen - 1.0 - f32(k_1);
  var chosen: Optional_f32;
  if i < 0.0 {
    chosen = Optional_f32();
  } else {
    chosen = Optional_f32(self_.data[i32(_rem_pow2(i, Recent_SIZE))], true);
  }
  return chosen;
}

fn Recent_new() -> Recent {
  var self_: Recent;
  self_.data = array<f32, 4>(0.0, 0.0, 0.0, 0.0);
  self_.seen = 0.0;
  return self_;
}

fn Recent_add(self_: ptr<function, Recent>, x: f32) {
  let _old = (*self_).seen;
  (*self_).seen = _old + 1.0;
  (*self_).data[i32(_rem_pow2(_old, Recent_SIZE))] = x;
}

fn Recent_back_i32(self_: Recent, k: i32) -> Optional_f32 {
  let i = self_.seen - 1.0 - f32(k);
  var chosen: Optional_f32;
  if i < 0.0 {
    chosen = Optional_f32();
  } else {
    chosen = Optional_f32(self_.data[i32(_rem_pow2(i, Recent_SIZE))], true);
  }
  return chosen;
}

fn _rem_pow2(x: f32, y: f32) -> f32 {
  let count = floor(abs(x) * bitcast<f32>(0x7f000000u - bitcast<u32>(y)));
  return bitcast<f32>(bitcast<u32>(abs(x) - count * y) | (bitcast<u32>(x) & 0x80000000u));
}
