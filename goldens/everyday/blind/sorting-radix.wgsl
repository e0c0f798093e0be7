struct Stack_array_f32_256 {
  items: array<f32, 256>,
  count: u32,
}

fn snapped_quotient_f32(a: f32, b: f32) -> f32 {
  let quotient = a / b;
  let nearest = round(quotient);
  return select(quotient, nearest, nearest * b == a);
}

fn main_f_digit(exp_: i32, x: f32) -> i32 {
  return i32(floor(snapped_quotient_f32(x, f32(exp_)))) % 10;
}

fn main_f(count: ptr<function, array<i32, 10>>, exp_: i32, x: f32) {
  (*count)[main_f_digit(exp_, x)]++;
}

fn array_forEach_main_f(count: ptr<function, array<i32, 10>>, exp_: i32, list: Stack_array_f32_256) {
  let _count = i32(list.count);
  for (var i = 0; i < min(_count, i32(list.count)); i++) {
    main_f(count, exp_, list.items[i]);
  }
}

fn main_digit(exp_: i32, x: f32) -> i32 {
  return i32(floor(snapped_quotient_f32(x, f32(exp_)))) % 10;
}
