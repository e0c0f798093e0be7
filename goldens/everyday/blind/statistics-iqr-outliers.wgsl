const CHUNK: i32 = 8;

fn main_compare(a: f32, b: f32) -> f32 {
  return a - b;
}

fn prelude_sort_unsized_f32_main_compare_p(fault: u32) -> bool {
  return fault != 0u;
}

fn main_p(q1: f32, fence: f32, q3: f32, v: f32) -> bool {
  return v < q1 - fence || v > q3 + fence;
}
