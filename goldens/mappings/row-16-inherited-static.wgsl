const Solid_FACES: i32 = 4;
const Cube_FACES: i32 = 6;

fn Solid_bonus() -> i32 {
  return 1;
}

fn Solid_make(count: i32) -> i32 {
  return Solid_FACES * count + Solid_bonus();
}

fn Cube_bonus() -> i32 {
  return 1000;
}

fn Cube_make(count: i32) -> i32 {
  return Cube_FACES * count + Cube_bonus();
}

fn main(count: i32) -> array<i32, 2> {
  return array<i32, 2>(Solid_make(count), Cube_make(count));
}
