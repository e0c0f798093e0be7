var<private> pending: i32 = 0;
var<private> flushed: i32 = 0;

fn flush() {
  flushed += pending;
  pending = 0;
}

fn add(n: i32) {
  if n == 0 {
    flush();
    return;
  }
  pending += n + 100;
}

fn main(a: i32, b: i32, c: i32) -> array<i32, 2> {
  add(a);
  add(b);
  add(c);
  return array<i32, 2>(pending, flushed);
}
