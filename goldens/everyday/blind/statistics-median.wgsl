const CHUNK: i32 = 8;

fn main_compare(a: f32, b: f32) -> f32 {
  return a - b;
}

fn prelude_sort_unsized_f32_main_compare_p(fault: u32) -> bool {
  return fault != 0u;
}
