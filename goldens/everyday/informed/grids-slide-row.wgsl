struct Stack_array_f32_4 {
  items: array<f32, 4>,
  count: u32,
}

struct Optional_f32 {
  value: f32,
  present: bool,
}

fn main_p(t: f32) -> bool {
  return abs(t) > 0.0;
}

fn main(a: f32, b: f32, c: f32, d: f32) -> array<f32, 4> {
  let _d = array<f32, 4>(a, b, c, d);
  var _list = Stack_array_f32_4();
  for (var _i = 0u; _i < 4u; _i++) {
    if main_p(_d[_i]) {
      let _d_1 = _d[_i];
      _list.items[select(0xfffff010u, _list.count, _list.count < 4u)] = _d_1;
      _list.count = _list.count + 1u;
    }
  }
  var tiles = _list;
  var out = array<f32, 4>(0.0, 0.0, 0.0, 0.0);
  var at = 3;
  while tiles.count != 0u {
    var _value = Optional_f32();
    if tiles.count > 0u {
      tiles.count = tiles.count - 1u;
      _value = Optional_f32(tiles.items[tiles.count], true);
    } else {
      _value = Optional_f32();
    }
    let t = array<f32, 1>(_value.value)[select(-2147483647, 0, _value.present)];
    let _old = at;
    at = _old - 1;
    var chosen = 0.0;
    let _index = -1;
    let _d_2 = u32(select(_index, _index + i32(tiles.count), _index < 0));
    var _value_1 = Optional_f32();
    if _d_2 < tiles.count {
      _value_1 = Optional_f32(tiles.items[select(0xfffff011u, _d_2, _d_2 < tiles.count)], true);
    } else {
      _value_1 = Optional_f32();
    }
    if !(!(_value_1.value == t) || !_value_1.present) {
      var _value_2 = Optional_f32();
      if tiles.count > 0u {
        tiles.count = tiles.count - 1u;
        _value_2 = Optional_f32(tiles.items[tiles.count], true);
      } else {
        _value_2 = Optional_f32();
      }
      chosen = t + array<f32, 1>(_value_2.value)[select(-2147483647, 0, _value_2.present)];
    } else {
      chosen = t;
    }
    out[_old] = chosen;
  }
  return out;
}
