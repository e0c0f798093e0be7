fn main_delta(h: i32) -> array<f32, 2> {
  switch h {
    case 0: {
      return array<f32, 2>(0.0, -1.0);
    }
    case 1: {
      return array<f32, 2>(1.0, 0.0);
    }
    case 2: {
      return array<f32, 2>(0.0, 1.0);
    }
    case 3: {
      return array<f32, 2>(-1.0, 0.0);
    }
    default: {}
  }
  return array<f32, 2>(0.0, 0.0);
}
