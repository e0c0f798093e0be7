struct Tank {
  level: u32,
}

fn Tank_pour(self_: ptr<function, Tank>, n: u32) {
  (*self_).level += n;
}

fn Tank_get_doubled(self_: Tank) -> u32 {
  return self_.level * 2u;
}

fn Tank_new() -> Tank {
  var self_: Tank;
  self_.level = 0u;
  return self_;
}

fn limited(n: u32) -> u32 {
  if n < 10u {
    return n;
  }
  return 0xffffffffu;
}

fn main(n: u32) -> array<u32, 2> {
  var tank = Tank_new();
  Tank_pour(&tank, n);
  return array<u32, 2>(Tank_get_doubled(tank), limited(n));
}
