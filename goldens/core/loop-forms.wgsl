fn counted(n: i32) -> array<i32, 3> {
  var sums = array<i32, 3>(0, 0, 0);
  for (var i = 0; i < n; i++) {
    if i % 3 == 0 {
      continue;
    }
    sums[0] += i;
  }
  for (var i = n; i > 0; i -= 2) {
    sums[1] += i;
  }
  for (var i = 1; i <= n; i *= 2) {
    sums[2] += i;
  }
  return sums;
}

fn uncounted(n: i32, limit: f32) -> f32 {
  var total = 0.0;
  {
    var lo = 0;
    var hi = n;
    loop {
      if !(lo < hi && total < 100.0) { break; }
      if lo == 1 {
        continue;
      }
      total += f32(hi - lo);
      continuing {
        lo++;
        hi--;
      }
    }
  }
  for (var t = 0.0; t < limit; t += 0.25) {
    total += t;
  }
  loop {
    total *= 2.0;
    if total > 50.0 || total == 0.0 {
      break;
    }
  }
  return total;
}

fn collatz(start: u32) -> u32 {
  var n = start;
  var steps = 0u;
  while n != 1u {
    n = select(n * 3u + 1u, n >> 1u, (n & 1u) == 0u);
    steps++;
  }
  return steps;
}

fn firstAbove(xs: array<f32, 4>, cut: f32) -> f32 {
  for (var _i = 0u; _i < 4u; _i++) {
    let x = xs[_i];
    if x > cut {
      return x;
    }
  }
  return -1.0;
}
