fn signedWrap(a: i32, b: i32) -> array<i32, 5> {
  return array<i32, 5>(a + b, a - b, a * b, -a, abs(a));
}

fn unsignedWrap(a: u32, b: u32) -> array<u32, 4> {
  return array<u32, 4>(a + b, a - b, a * b, ~a);
}

fn signedDivide(a: i32, b: i32) -> array<i32, 2> {
  return array<i32, 2>(a / b, a % b);
}

fn unsignedDivide(a: u32, b: u32) -> array<u32, 2> {
  return array<u32, 2>(a / b, a % b);
}

fn shifts(a: i32, count: u32) -> array<i32, 2> {
  return array<i32, 2>(a << (count & 31u), a >> (count & 31u));
}
