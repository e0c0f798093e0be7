struct Tally {
  count: u32,
}

fn Tally_new() -> Tally {
  var self_: Tally;
  return self_;
}

fn freshEachTrip(trips: u32) -> vec3u {
  var seen = vec3u(0u, 0u, 0u);
  for (var trip = 0u; trip < trips; trip++) {
    var marks = array<u32, 3>();
    var pair = vec2u();
    var tally = Tally_new();
    marks[trip % 3u]++;
    pair.x += 2u;
    tally.count += 5u;
    seen += vec3u(marks[0] + marks[1] + marks[2], pair.x + pair.y, tally.count);
  }
  return seen;
}
