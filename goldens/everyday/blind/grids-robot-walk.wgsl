const Move_Forward: i32 = 0;
const Move_Left: i32 = 1;
const Move_Right: i32 = 2;
