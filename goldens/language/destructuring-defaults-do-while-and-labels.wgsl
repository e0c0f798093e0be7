struct Probe {
  at: vec2f,
  gain: f32,
}

fn blend(x: f32, gain: f32, bias: f32) -> f32 {
  return x * gain + bias;
}

fn advance(p: i32, q: i32) -> array<i32, 2> {
  return array<i32, 2>(q, p + q);
}

fn objectPatterns(probe: Probe) -> array<f32, 3> {
  let x = probe.at.x;
  let height = probe.at.y;
  let gain = probe.gain;
  return array<f32, 3>(blend(x, 2.0, 0.5), blend(height, gain, 0.5), blend(x, gain, height));
}

fn arrayPatterns(pair: array<i32, 2>, n: i32) -> array<i32, 2> {
  var p = pair[0];
  var q = pair[1];
  for (var i = 0; i < n; i++) {
    let _d = advance(p, q);
    p = _d[0];
    q = _d[1];
  }
  return array<i32, 2>(p, q);
}

fn atLeastOnce(n: i32) -> i32 {
  var i = 0;
  var total = 0;
  loop {
    i++;
    if i % 2 == 0 {
      continue;
    }
    total += i;
    continuing {
      break if !(i < n);
    }
  }
  return total;
}

fn labelled(stop: i32) -> i32 {
  var total = 0;
  for (var r = 0; r < 4; r++) {
    var continue_outer = false;
    var break_outer = false;
    for (var c = 0; c < 4; c++) {
      if c > r {
        continue_outer = true;
        break;
      }
      if r * 4 + c == stop {
        break_outer = true;
        break;
      }
      total++;
    }
    if continue_outer {
      continue;
    }
    if break_outer {
      break;
    }
    total += 100;
  }
  return total;
}
