fn riseAfter(table: array<i32, 4>, i: u32) -> i32 {
  if i + 1u < 4u {
    let next = table[i + 1u];
    let here = table[i];
    return next - here;
  }
  return -1;
}

fn riseBefore(table: array<i32, 4>, i: u32) -> i32 {
  if i < 4u {
    let here = table[i];
    let previous = table[i - 1u];
    return here - previous;
  }
  return -1;
}

fn countingFromOne(table: array<i32, 4>, i: u32) -> i32 {
  if i - 1u < 4u {
    return table[i - 1u];
  }
  return -1;
}
