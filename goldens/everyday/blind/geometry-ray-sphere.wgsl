struct Vec3 {
  x: f32,
  y: f32,
  z: f32,
}

fn Vec3_new(x: f32, y: f32, z: f32) -> Vec3 {
  var self_: Vec3;
  self_.x = x;
  self_.y = y;
  self_.z = z;
  return self_;
}

fn Vec3_sub(self_: Vec3, o: Vec3) -> Vec3 {
  return Vec3_new(self_.x - o.x, self_.y - o.y, self_.z - o.z);
}

fn Vec3_dot(self_: Vec3, o: Vec3) -> f32 {
  return self_.x * o.x + self_.y * o.y + self_.z * o.z;
}

fn Vec3_normalize(self_: Vec3) -> Vec3 {
  let len = sqrt(Vec3_dot(self_, self_));
  return Vec3_new(self_.x / len, self_.y / len, self_.z / len);
}
