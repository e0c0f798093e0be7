fn main_op(k: u32, n: u32, turn: u32) -> u32 {
  return n * k + turn;
}

fn twice_main_op(k: u32, start: u32) -> u32 {
  return main_op(k, main_op(k, start, 0u), 1u);
}

fn main_op_1(n: u32) -> u32 {
  return n - 1u;
}

fn twice_main_op_1(start: u32) -> u32 {
  return main_op_1(main_op_1(start));
}

fn main(start: u32, k: u32) -> array<u32, 2> {
  let scaled = twice_main_op(k, start);
  let lowered = twice_main_op_1(start);
  return array<u32, 2>(scaled, lowered);
}
