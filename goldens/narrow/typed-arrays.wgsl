const TABLE = array<i32, 3>(1, -56, -3);

fn i32_to_u16(x: i32) -> i32 {
  return x & 65535;
}

fn i32_to_u8(x: i32) -> i32 {
  return x & 255;
}

fn methods_p(x: i32) -> bool {
  return x - 100 < 0;
}

fn local_f(x: i32) -> i32 {
  return i32_to_u16(x * 2);
}

fn array_map_local_f(list: array<i32, 3>) -> array<i32, 3> {
  var out: array<i32, 3>;
  for (var i = 0; i < 3; i++) {
    out[i] = local_f(list[i]);
  }
  return out;
}

fn local_f_1(sum: i32, x: i32) -> i32 {
  return sum + x;
}

fn array_reduce_local_f(list: array<i32, 70>) -> i32 {
  var acc = list[0];
  for (var i = 1; i < 70; i++) {
    acc = local_f_1(acc, list[i]);
  }
  return acc;
}

fn local(n: i32) -> i32 {
  var counts = array<i32, 70>();
  for (var i = 0; i < n; i++) {
    let _at = i * 7 % 70;
    counts[_at] = i32_to_u8(counts[_at] + 100);
  }
  var few = array<i32, 3>(4464, i32_to_u16(n), i32_to_u16(-n));
  let _at = n % 3;
  few[_at] = i32_to_u16(few[_at] - 5);
  let doubled = array_map_local_f(few);
  let first = doubled[0];
  let rest = array<i32, 2>(doubled[1], doubled[2]);
  return array_reduce_local_f(counts) + first + rest[1] + TABLE[n % 3];
}
