fn sameEveryTrip(trips: u32) -> u32 {
  var total = 0u;
  for (var i = 0u; i < trips; i++) {
    let i_1 = 100u;
    total += i_1;
  }
  return total;
}

fn innerOneIsWritten(trips: u32) -> i32 {
  var total = 0;
  for (var i = 0u; i < trips; i++) {
    var i_1 = total;
    i_1 += 3;
    total += i_1;
    if i_1 > 10 {
      continue;
    }
    total++;
  }
  return total;
}
