"use typeshade";

// Forms that each target spells in its own way: loops, nested arrays, zeros and references.

class Nothing {}

interface Board {
  cells: array<array<i32, 3>, 2>;
  turn: mat2;
}

class Stepper {
  at: i32 = 0;

  next(): i32 {
    this.at += 1;
    return this.at;
  }
}

const SCALE: override<f32> = 0.03125;
const RAMP: array<array<i32, 3>, 2> = [[1, 2, 3], [4, 5, 6]];
let board: Board;

function swap(@inout a: i32, @inout b: i32): void {
  const old = a;
  a = b;
  b = old;
}

function score(seed: i32, nothing: Nothing): i32 {
  let steppers: array<Stepper, 2> = [new Stepper(), new Stepper()];
  let total: i32 = 0;
  rows: for (let y: i32 = 0, left: i32 = seed; y < 2; y++, left -= steppers[y % 2].next()) {
    let fresh = array<i32, 2>();
    do {
      fresh[y] += 1;
      switch ((left + fresh[y]) & 3) {
        case 0:
          continue;
        case 1:
        case 2:
          if (left % 5 === 0) continue rows;
          break;
        default:
          swap(total, board.cells[y][fresh[y] % 3]);
      }
      total += RAMP[y][fresh[y] % 3];
    } while (steppers[y].next() < 4);
  }
  board.cells[1] = seed > 9 ? RAMP[0] : board.cells[0];
  return total + board.cells[1][1] + i32(board.turn[1].x);
}

@fragment
export function fs(@builtin("position") position: vec4): vec4 {
  const cell = vec2i(position.xy) / 8;
  if (cell.x === cell.y) {
    discard;
  }
  const red = f32(score(cell.x, new Nothing()));
  const green = f32(score(cell.y, new Nothing()));
  return vec4(red * SCALE, green * SCALE, 0.5 + 0.25 * dpdy(position.y), 1.0);
}
