const DIRS = array<array<f32, 2>, 4>(array<f32, 2>(1.0, 0.0), array<f32, 2>(-1.0, 0.0), array<f32, 2>(0.0, 1.0), array<f32, 2>(0.0, -1.0));
