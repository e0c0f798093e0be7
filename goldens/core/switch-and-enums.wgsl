const Op_Skip: i32 = 0;
const Op_Add: i32 = 4;
const Op_Plus: i32 = 5;
const Op_Double: i32 = 8;
const Op_Stop: i32 = 9;

fn interpret(ops: array<i32, 5>, start: i32) -> i32 {
  var acc = start;
  for (var i = 0; i < 5; i++) {
    switch ops[i] {
      case Op_Skip: {
        continue;
      }
      case Op_Add, Op_Plus: {
        acc += 10;
      }
      case Op_Double: {
        if acc > 50 {
          break;
        }
        acc *= 2;
      }
      case Op_Stop: {
        return -acc;
      }
      default: {
        acc = 0;
      }
    }
    acc++;
  }
  return acc;
}

fn after(op: i32) -> i32 {
  return select(Op_Plus, Op_Stop, op == Op_Double);
}
