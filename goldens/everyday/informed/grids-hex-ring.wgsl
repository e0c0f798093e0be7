struct main_Hex {
  q: f32,
  r: f32,
}

fn main_Hex_new(q: f32, r: f32) -> main_Hex {
  var self_: main_Hex;
  self_.q = q;
  self_.r = r;
  return self_;
}

fn main_Hex_get_s(self_: main_Hex) -> f32 {
  return -self_.q - self_.r;
}

fn main_Hex_distance(self_: main_Hex) -> f32 {
  return (abs(self_.q) + abs(self_.r) + abs(main_Hex_get_s(self_))) / 2.0;
}

fn main(radius: f32) -> array<f32, 2> {
  var ring = 0;
  var offset = 0.0;
  for (var q = -radius; q <= radius; q += 1.0) {
    for (var r = -radius; r <= radius; r += 1.0) {
      if !(main_Hex_distance(main_Hex_new(q, r)) == radius) {
        continue;
      }
      ring++;
      offset += q + floor(r / 2.0);
    }
  }
  return array<f32, 2>(f32(ring), offset);
}
