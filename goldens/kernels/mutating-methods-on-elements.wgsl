struct Ball {
  height: f32,
  speed: f32,
  bounces: u32,
}

fn Ball_fall(self_: ptr<function, Ball>, gravity: f32) {
  (*self_).speed -= gravity;
  (*self_).height += (*self_).speed;
}

fn Ball_bounce(self_: ptr<function, Ball>) {
  (*self_).height = -(*self_).height;
  (*self_).speed = -(*self_).speed;
  (*self_).bounces++;
}
