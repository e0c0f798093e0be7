struct Board {
  cells: array<array<i32, 3>, 2>,
  turn: mat2x2f,
}

struct Stepper {
  at: i32,
}

struct Nothing {
  _empty: u32,
}

const RAMP = array<array<i32, 3>, 2>(array<i32, 3>(1, 2, 3), array<i32, 3>(4, 5, 6));

override SCALE: f32 = 0.03125;

var<private> board: Board;

fn Stepper_new() -> Stepper {
  var self_: Stepper;
  self_.at = 0;
  return self_;
}

fn swap_cells(a: ptr<function, i32>, index: i32, index_1: i32) {
  let old = *a;
  *a = board.cells[index][index_1];
  board.cells[index][index_1] = old;
}

fn Stepper_next_element(owner: ptr<function, array<Stepper, 2>>, index: i32) -> i32 {
  (*owner)[index].at++;
  return (*owner)[index].at;
}

fn score(seed: i32, nothing: Nothing) -> i32 {
  var steppers = array<Stepper, 2>(Stepper_new(), Stepper_new());
  var total = 0;
  {
    var y = 0;
    var left = seed;
    loop {
      if !(y < 2) { break; }
      var fresh = array<i32, 2>();
      var continue_outer = false;
      {
        var again = false;
        loop {
          fresh[y]++;
          switch (left + fresh[y]) & 3 {
            case 0: {
              continue;
            }
            case 1, 2: {
              if left % 5 == 0 {
                continue_outer = true;
                break;
              }
            }
            default: {
              swap_cells(&total, y, fresh[y] % 3);
            }
          }
          if continue_outer {
            break;
          }
          total += RAMP[y][fresh[y] % 3];
          continuing {
            let next = Stepper_next_element(&steppers, y);
            again = next < 4;
            break if !again;
          }
        }
      }
      if continue_outer {
        continue;
      }
      continuing {
        y++;
        let next = Stepper_next_element(&steppers, y % 2);
        left -= next;
      }
    }
  }
  var chosen: array<i32, 3>;
  if seed > 9 {
    chosen = RAMP[0];
  } else {
    chosen = board.cells[0];
  }
  board.cells[1] = chosen;
  return total + board.cells[1][1] + i32(board.turn[1].x);
}

fn Nothing_new() -> Nothing {
  var self_: Nothing;
  return self_;
}

@fragment
fn fs(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let cell = vec2i(position.xy) / 8;
  if cell.x == cell.y {
    discard;
  }
  let result = score(cell.x, Nothing_new());
  let red = f32(result);
  let result_1 = score(cell.y, Nothing_new());
  let green = f32(result_1);
  return vec4f(red * SCALE, green * SCALE, 0.5 + 0.25 * dpdy(position.y), 1.0);
}
