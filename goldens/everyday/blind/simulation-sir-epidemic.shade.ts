"use typeshade";

interface State {
  s: number;
  i: number;
  r: number;
}

function step({ s, i, r }: State, beta: number, gamma: number): State {
  const infected = (beta * s * i) / (s + i + r);
  const recovered = gamma * i;
  return { s: s - infected, i: i + infected - recovered, r: r + recovered };
}

export function main(initial: State, beta: number, gamma: number, days: number) {
  let state = initial;
  let peak = state.i;
  for (let day = 0; day < days; day++) {
    state = step(state, beta, gamma);
    peak = Math.max(peak, state.i);
  }
  return { ...state, peak };
}
