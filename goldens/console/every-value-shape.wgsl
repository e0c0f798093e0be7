struct Probe {
  at: vec3f,
  hits: u32,
  live: bool,
}

struct Survey {
  phase: i32,
  probes: array<Probe, 2>,
}

const Phase_Solid: i32 = 0;
const Phase_Liquid: i32 = 5;
const Phase_Gas: i32 = 6;

fn shapes(x: f32, k: i32, n: u32) {
  let row = array<i32, 3>(k, k + 1, k + 2);
  let phase = select(Phase_Solid, Phase_Gas, k < 0);
  let first = Probe(vec3f(x, 0.0, 1.0), n, k < 0);
  let second = Probe(vec3f(7.0, 8.0, x), 9u, true);
  let survey = Survey(phase, array<Probe, 2>(first, second));
}
