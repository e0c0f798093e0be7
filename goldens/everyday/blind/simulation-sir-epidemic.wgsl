struct State {
  s: f32,
  i: f32,
  r: f32,
}

struct Struct_s_i_r_peak {
  s: f32,
  i: f32,
  r: f32,
  peak: f32,
}

fn step_(argument0: State, beta: f32, gamma: f32) -> State {
  let s = argument0.s;
  let i = argument0.i;
  let r = argument0.r;
  let infected = beta * s * i / (s + i + r);
  let recovered = gamma * i;
  return State(s - infected, i + infected - recovered, r + recovered);
}

fn main(initial: State, beta: f32, gamma: f32, days: f32) -> Struct_s_i_r_peak {
  var state = initial;
  var peak = state.i;
  for (var day = 0; day < i32(ceil(days)); day++) {
    state = step_(state, beta, gamma);
    peak = max(peak, state.i);
  }
  return Struct_s_i_r_peak(state.s, state.i, state.r, peak);
}
