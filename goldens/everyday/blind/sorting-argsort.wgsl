const CHUNK: i32 = 8;

fn main_f(v_: f32, i: i32) -> f32 {
  return f32(i);
}

fn prelude_sort_unsized_f32_main_compare_p(fault: u32) -> bool {
  return fault != 0u;
}
