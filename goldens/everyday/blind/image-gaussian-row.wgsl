struct Stack_array_f32_256 {
  items: array<f32, 256>,
  count: u32,
}

fn makeKernel_f32_f(a: f32, b: f32) -> f32 {
  return a + b;
}

fn array_reduce_makeKernel_f32_f(list: Stack_array_f32_256, init: f32) -> f32 {
  var acc = init;
  let _count = i32(list.count);
  for (var i = 0; i < min(_count, i32(list.count)); i++) {
    acc = makeKernel_f32_f(acc, list.items[i]);
  }
  return acc;
}

fn makeKernel_f32_f_1(total: f32, w: f32) -> f32 {
  return w / total;
}

fn makeKernel_f32(sigma: f32) -> Stack_array_f32_256 {
  let radius = ceil(sigma * 2.0);
  var weights = Stack_array_f32_256();
  for (var i = -radius; i <= radius; i += 1.0) {
    let _d = exp(-(i * i) / (2.0 * sigma * sigma));
    weights.items[select(0xfffff010u, weights.count, weights.count < 256u)] = _d;
    weights.count = weights.count + 1u;
  }
  let total = array_reduce_makeKernel_f32_f(weights, 0.0);
  var _list = Stack_array_f32_256();
  let _d = weights.count;
  _list.items[select(0xfffff010u, _list.count, _d <= 256u)] = _list.items[_list.count];
  _list.count = _d;
  for (var _i = 0u; _i < _list.count; _i++) {
    _list.items[select(0xfffff011u, _i, _i < _list.count)] = makeKernel_f32_f_1(total, weights.items[select(0xfffff011u, _i, _i < weights.count)]);
  }
  return _list;
}
