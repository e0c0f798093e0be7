struct Optional_f32 {
  value: f32,
  present: bool,
}

struct Shape {
  kind: i32,
  a: f32,
  b: Optional_f32,
}

fn area(argument0: Shape) -> f32 {
  let kind = argument0.kind;
  let a = argument0.a;
  let b = select(a, argument0.b.value, argument0.b.present);
  if kind == 0 {
    return 3.1415927 * a * b;
  }
  return select(0.5 * a * b, a * b, kind == 1);
}

fn main(size: f32) -> array<f32, 3> {
  return array<f32, 3>(area(Shape(0, size, Optional_f32())), area(Shape(1, 3.0, Optional_f32(size, true))), area(Shape(2, 3.0, Optional_f32())));
}
