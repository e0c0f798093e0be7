struct Dice {
  n: i32,
}

fn Dice_roll(self_: ptr<function, Dice>) -> i32 {
  (*self_).n++;
  return (*self_).n;
}

fn Dice_new(n: i32) -> Dice {
  var self_: Dice;
  self_.n = n;
  return self_;
}

fn inOrder(start: i32) -> array<i32, 2> {
  var dice = Dice_new(start);
  let value = dice.n * 1000;
  let roll = Dice_roll(&dice);
  let roll_1 = Dice_roll(&dice);
  let digits = value + roll * 100 + roll_1 * 10 + dice.n;
  return array<i32, 2>(digits, dice.n);
}

fn guarded(start: i32, hot: bool) -> array<i32, 4> {
  var dice = Dice_new(start);
  var picked: i32;
  if hot {
    picked = Dice_roll(&dice);
  } else {
    picked = -1;
  }
  var both = hot;
  if both {
    let roll = Dice_roll(&dice);
    both = roll > 2;
  }
  var either = hot;
  if !either {
    let roll = Dice_roll(&dice);
    either = roll > 2;
  }
  return array<i32, 4>(picked, i32(both), i32(either), dice.n);
}
