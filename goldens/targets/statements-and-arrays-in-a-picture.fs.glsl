#version 300 es
precision highp float;
precision highp int;

struct Stepper {
  int at;
};

struct Nothing {
  uint _empty;
};

struct _Array3_int {
  int[3] items;
};

struct Board {
  _Array3_int[2] cells;
  mat2 turn;
};

#ifndef _override_SCALE
#define _override_SCALE 0.03125
#endif
float SCALE = _override_SCALE;
const _Array3_int[2] RAMP = _Array3_int[2](_Array3_int(int[3](1, 2, 3)), _Array3_int(int[3](4, 5, 6)));
Board board = Board(_Array3_int[2](_Array3_int(int[3](0, 0, 0)), _Array3_int(int[3](0, 0, 0))), mat2(0.0));

uniform float _target_height;
layout(location = 0) out vec4 _target0;

int _irem(int a, int b) {
  return b == 0 || b == -1 ? 0 : a - b * (a / b);
}

int _int(float x) {
  return isnan(x) ? 0 : int(clamp(x, -2147483648.0, 2147483520.0));
}

ivec2 _int(vec2 x) {
  return ivec2(_int(x.x), _int(x.y));
}

Stepper Stepper_new() {
  Stepper self_ = Stepper(0);
  self_.at = 0;
  return self_;
}

void swap(inout int a, inout int b) {
  int old = a;
  a = b;
  b = old;
}

int Stepper_next(inout Stepper self_) {
  self_.at++;
  return self_.at;
}

int score(int seed, Nothing nothing) {
  Stepper[2] steppers = Stepper[2](Stepper_new(), Stepper_new());
  int total = 0;
  {
    int y = 0;
    int left = seed;
    for (bool _later = false;; _later = true) {
      if (_later) {
        y++;
        int next = Stepper_next(steppers[y % 2]);
        left -= next;
      }
      if (!(y < 2)) break;
      int[2] fresh = int[2](0, 0);
      bool continue_outer = false;
      {
        bool again = false;
        for (bool _later = false;; _later = true) {
          if (_later) {
            int next = Stepper_next(steppers[y]);
            again = next < 4;
            if (!again) break;
          }
          fresh[y]++;
          switch ((left + fresh[y]) & 3) {
            case 0: {
              continue;
            }
            case 1: case 2: {
              if (_irem(left, 5) == 0) {
                continue_outer = true;
                break;
              }
              break;
            }
            default: {
              swap(total, board.cells[y].items[_irem(fresh[y], 3)]);
              break;
            }
          }
          if (continue_outer) {
            break;
          }
          total += RAMP[y].items[_irem(fresh[y], 3)];
        }
      }
      if (continue_outer) {
        continue;
      }
    }
  }
  int[3] chosen = int[3](0, 0, 0);
  if (seed > 9) {
    chosen = RAMP[0].items;
  } else {
    chosen = board.cells[0].items;
  }
  board.cells[1].items = chosen;
  return total + board.cells[1].items[1] + _int(board.turn[1].x);
}

Nothing Nothing_new() {
  Nothing self_ = Nothing(0u);
  return self_;
}

vec4 fs(vec4 position) {
  ivec2 cell = _int(position.xy) / 8;
  if (cell.x == cell.y) {
    discard;
  }
  int result = score(cell.x, Nothing_new());
  float red = float(result);
  int result_1 = score(cell.y, Nothing_new());
  float green = float(result_1);
  return vec4(red * SCALE, green * SCALE, 0.5 + 0.25 * -dFdy(position.y), 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
