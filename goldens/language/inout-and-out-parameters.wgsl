struct Tally {
  total: f32,
  count: i32,
}

var<private> carried: f32 = 0.25;

fn split_total(x: f32, whole: ptr<function, f32>, owner: ptr<function, Tally>) {
  *whole = floor(x);
  (*owner).total += x - *whole;
}

fn record(tally: ptr<function, Tally>, x: f32) {
  var whole: f32;
  split_total(x, &whole, tally);
  (*tally).count += i32(whole);
}

fn split_element_carried(x: f32, owner: ptr<function, array<f32, 2>>, index: i32) {
  (*owner)[index] = floor(x);
  carried += x - (*owner)[index];
}

fn places(x: f32, i: i32) -> array<f32, 3> {
  var wholes = array<f32, 2>(-1.0, -1.0);
  split_element_carried(x, &wholes, i);
  return array<f32, 3>(wholes[0], wholes[1], carried);
}

fn passedOn(a: f32, b: f32) -> Tally {
  var tally = Tally(0.0, 0);
  record(&tally, a);
  record(&tally, b);
  return tally;
}
