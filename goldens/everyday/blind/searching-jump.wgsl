fn slice_bound(bound: i32, length_: i32) -> i32 {
  return select(min(bound, length_), max(length_ + bound, 0), bound < 0);
}
