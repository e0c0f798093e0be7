struct Stack_array_f32_256 {
  items: array<f32, 256>,
  count: u32,
}

fn main_f(cols: i32) -> Stack_array_f32_256 {
  var _list = Stack_array_f32_256();
  let _d = u32(cols);
  _list.items[select(0xfffff010u, _list.count, _d <= 256u)] = _list.items[_list.count];
  _list.count = _d;
  for (var _i = 0u; _i < _list.count; _i++) {
    _list.items[select(0xfffff011u, _i, _i < _list.count)] = 0.0;
  }
  return _list;
}
