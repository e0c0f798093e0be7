fn score(kind: i32) -> i32 {
  var total = 1;
  switch kind {
    case 0: {
      total += 10;
    }
    case 2, 3: {
      total += 200;
    }
    default: {
      total += 3000;
    }
  }
  return total;
}

fn withoutDefault(kind: u32) -> u32 {
  var total = 1u;
  switch kind {
    case 7u: {
      total = 2u;
    }
    default: {}
  }
  return total;
}
