fn pair(longer: array<i32, 6>, shorter: array<i32, 3>, i: u32) -> i32 {
  let first = longer[i];
  let second = shorter[i];
  return first + second;
}
