struct Stack_array_array_f32 {
  items: array<array<f32, 2>, 256>,
  count: u32,
}

const MAZE = array<array<f32, 4>, 3>(array<f32, 4>(0.0, 0.0, 1.0, 0.0), array<f32, 4>(1.0, 0.0, 1.0, 0.0), array<f32, 4>());

fn main_f_f() -> f32 {
  return -1.0;
}

fn array_map_main_f_f(list: array<f32, 4>) -> array<f32, 4> {
  var out: array<f32, 4>;
  for (var i = 0; i < 4; i++) {
    out[i] = main_f_f();
  }
  return out;
}

fn main_f(row: array<f32, 4>) -> array<f32, 4> {
  return array_map_main_f_f(row);
}

fn array_map_main_f() -> array<array<f32, 4>, 3> {
  var out: array<array<f32, 4>, 3>;
  for (var i = 0; i < 3; i++) {
    out[i] = main_f(MAZE[i]);
  }
  return out;
}

fn main(gx: f32, gy: f32) -> f32 {
  let gx_1 = i32(gx);
  let gy_1 = i32(gy);
  var dist = array_map_main_f();
  var queue = Stack_array_array_f32();
  let _d = array<f32, 2>(0.0, 0.0);
  queue.items[select(0xfffff010u, queue.count, queue.count < 256u)] = _d;
  queue.count = queue.count + 1u;
  dist[0][0] = 0.0;
  for (var head = 0u; head < queue.count; head++) {
    let _at = select(0xfffff011u, head, head < queue.count);
    let x = queue.items[_at][0];
    let y = queue.items[_at][1];
    let _list = array<array<f32, 2>, 4>(array<f32, 2>(x - 1.0, y), array<f32, 2>(x + 1.0, y), array<f32, 2>(x, y - 1.0), array<f32, 2>(x, y + 1.0));
    for (var _i = 0u; _i < 4u; _i++) {
      let _at_1 = _i;
      let nx = _list[_at_1][0];
      let ny = _list[_at_1][1];
      if nx < 0.0 || ny < 0.0 || nx > 3.0 || ny > 2.0 || !(MAZE[i32(ny)][i32(nx)] == 0.0) || dist[i32(ny)][i32(nx)] >= 0.0 {
        continue;
      }
      dist[i32(ny)][i32(nx)] = dist[i32(y)][i32(x)] + 1.0;
      let _d_1 = array<f32, 2>(nx, ny);
      queue.items[select(0xfffff010u, queue.count, queue.count < 256u)] = _d_1;
      queue.count = queue.count + 1u;
    }
  }
  return dist[gy_1][gx_1];
}
