struct Stack_array_f32_256 {
  items: array<f32, 256>,
  count: u32,
}

struct Optional_f32 {
  value: f32,
  present: bool,
}

const SIZE: f32 = 4.0;

fn slice_bound(bound: i32, length_: i32) -> i32 {
  return select(min(bound, length_), max(length_ + bound, 0), bound < 0);
}

fn main_p(v: f32) -> bool {
  return !(v == 0.0);
}

fn remove_range_i32_i32_f32(list: ptr<function, Stack_array_f32_256>, start: i32, count: i32) {
  let length_ = i32((*list).count);
  let from_ = slice_bound(start, length_);
  let removed = min(max(count, 0), length_ - from_);
  for (var at = from_; at + removed < length_; at++) {
    let _value = u32(at);
    let _value_1 = u32(at + removed);
    (*list).items[select(0xfffff011u, _value, _value < (*list).count)] = (*list).items[select(0xfffff011u, _value_1, _value_1 < (*list).count)];
  }
  for (var left = removed; left > 0; left--) {
    var _unused = Optional_f32();
    if (*list).count > 0u {
      (*list).count = (*list).count - 1u;
      _unused = Optional_f32((*list).items[(*list).count], true);
    } else {
      _unused = Optional_f32();
    }
  }
}
