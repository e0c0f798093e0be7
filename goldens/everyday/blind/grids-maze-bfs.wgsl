struct Cell {
  x: f32,
  y: f32,
}

struct Stack_array_Cell_256 {
  items: array<Cell, 256>,
  count: u32,
}

const DIRS = array<array<f32, 2>, 4>(array<f32, 2>(1.0, 0.0), array<f32, 2>(-1.0, 0.0), array<f32, 2>(0.0, 1.0), array<f32, 2>(0.0, -1.0));
const DIRS_i32 = array<array<i32, 2>, 4>(array<i32, 2>(1, 0), array<i32, 2>(-1, 0), array<i32, 2>(0, 1), array<i32, 2>(0, -1));

fn main_f() -> f32 {
  return -1.0;
}

fn move_first_to_end_Cell(list: ptr<function, Stack_array_Cell_256>) {
  let _value = 0u;
  let first = (*list).items[select(0xfffff011u, _value, _value < (*list).count)];
  for (var at = 1u; at < (*list).count; at++) {
    let _value_1 = u32(i32(at) - 1);
    (*list).items[select(0xfffff011u, _value_1, _value_1 < (*list).count)] = (*list).items[select(0xfffff011u, at, at < (*list).count)];
  }
  let _value_2 = u32(i32((*list).count) - 1);
  (*list).items[select(0xfffff011u, _value_2, _value_2 < (*list).count)] = first;
}
