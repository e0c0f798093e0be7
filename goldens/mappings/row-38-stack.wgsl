struct Stack_array_i32_4 {
  items: array<i32, 4>,
  count: u32,
}

struct Optional_i32 {
  value: i32,
  present: bool,
}

fn leadingDigit(n: i32) -> i32 {
  var n_1 = n;
  var digits = Stack_array_i32_4();
  for (; n_1 > 0; n_1 /= 10) {
    let _d = n_1 % 10;
    digits.items[select(0xfffff010u, digits.count, digits.count < 4u)] = _d;
    digits.count = digits.count + 1u;
  }
  var _value: Optional_i32;
  if digits.count > 0u {
    digits.count = digits.count - 1u;
    _value = Optional_i32(digits.items[digits.count], true);
  } else {
    _value = Optional_i32();
  }
  return select(0, _value.value, _value.present);
}
