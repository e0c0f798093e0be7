struct Sets {
  parent: array<f32, 8>,
  count: i32,
}

fn Sets_new() -> Sets {
  var self_: Sets;
  self_.parent = array<f32, 8>(-1.0, -1.0, -1.0, -1.0, -1.0, -1.0, -1.0, -1.0);
  self_.count = 8;
  return self_;
}

fn Sets_root(self_: Sets, i: f32) -> f32 {
  var i_1 = i32(i);
  while self_.parent[i_1] >= 0.0 {
    i_1 = i32(self_.parent[i_1]);
  }
  return f32(i_1);
}

fn Sets_join(self_: ptr<function, Sets>, a: f32, b: f32) {
  let ra = Sets_root(*self_, a);
  let rb = Sets_root(*self_, b);
  if ra == rb {
    return;
  }
  (*self_).parent[i32(ra)] += (*self_).parent[i32(rb)];
  (*self_).parent[i32(rb)] = ra;
  (*self_).count--;
}
