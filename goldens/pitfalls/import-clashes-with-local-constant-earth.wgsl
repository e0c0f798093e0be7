const GRAVITY: f32 = 9.81;
