const MINE: f32 = -1.0;
