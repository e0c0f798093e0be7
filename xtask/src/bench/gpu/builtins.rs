//! What Rule 9.20's helpers cost, against the same expression in plain WGSL.

use anyhow::{Context, Result, ensure};
use typeshade::runtime::{Resident, Runtime, Tier};

use super::QUEUED;
use super::plain::Plain;
use crate::bench::timing::best_in_turns;

/// Each reads the same in TypeShade and in WGSL, and is tame for `a` and `b` from 0 to 2.
const EXPRESSIONS: [&str; 13] = [
    "exp(a)",
    "sin(a)",
    "tan(a * 0.5)",
    "asin(a * 0.4)",
    "atan2(a, b)",
    "tanh(a)",
    "log2(a + 1.0)",
    "pow(a, b)",
    "(a * 100.0) % (b + 0.5)",
    "mix(a, b, a)",
    "smoothstep(b, b + 2.0, a)",
    "length(vec3f(a, b, 0.5))",
    "normalize(vec3f(a, b, 0.5)).x",
];
/// With so many uses for each element, memory does not hide the arithmetic.
const USES: u32 = 64;
const LANES: u32 = 256;

pub fn run() -> Result<()> {
    let runtime = Runtime::new(Tier::Gpu);
    let gpu = runtime.gpu()?;
    let log2 = if gpu.is_hardware() { 24 } else { 14 };
    let mut random = fastrand::Rng::with_seed(1);
    let [x, y]: [Vec<f32>; 2] = [(); 2].map(|()| (0..1 << log2).map(|_| random.f32()).collect());
    println!("{}, 2^{log2} elements; our time over that of plain WGSL.\n", gpu.name());
    println!("| Expression | Time |\n|---|---|");
    for expression in EXPRESSIONS {
        let cost =
            cost(expression, &runtime, [&x, &y]).with_context(|| format!("in {expression}"))?;
        println!("| `{expression}` | {cost:.2}x |");
    }
    Ok(())
}

fn cost(expression: &str, runtime: &Runtime, [x, y]: [&[f32]; 2]) -> Result<f64> {
    let ours = format!(
        "'use typeshade';
        export function kernel(x: array<f32>, y: array<f32>, out: array<f32>) {{
          for (let i = 0; i < out.length; i++) {{
            let total = 0.0;
            for (let k = 0; k < {USES}; k++) {{
              const a = x[i] + f32(k) * 0.01, b = y[i] + f32(k) * 0.005;
              total += {expression};
            }}
            out[i] = total;
          }}
        }}"
    );
    let plain = format!(
        "@group(0) @binding(0) var<storage> x: array<f32>;
        @group(0) @binding(1) var<storage> y: array<f32>;
        @group(0) @binding(2) var<storage, read_write> out: array<f32>;
        @compute @workgroup_size({LANES})
        fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {{
          let i = id.x + id.y * groups.x * {LANES};
          var total = 0.0;
          for (var k = 0; k < {USES}; k++) {{
            let a = x[i] + f32(k) * 0.01;
            let b = y[i] + f32(k) * 0.005;
            total += {expression};
          }}
          out[i] = total;
        }}"
    );
    let callable = typeshade::compile(&ours, &Default::default())?.callable("kernel")?;
    let [on_x, on_y, out] = [Resident::new(x), Resident::new(y), Resident::zeroed(x.len())];
    let call = || callable.call(runtime).arg("x", &on_x).arg("y", &on_y).arg("out", &out).run();
    let side = x.len().isqrt() as u32;
    let plain = Plain::new(runtime.gpu()?, &plain, [x, y], [side / 16, side * 16 / LANES]);

    call()?;
    // A driver's `%` is off by a whole divisor now and then, so only the sums are compared.
    let [mine, theirs] =
        [out.read()?, plain.answer()?].map(|answer| answer.into_iter().map(f64::from).sum::<f64>());
    ensure!((mine - theirs).abs() <= 1e-3 * mine.abs(), "plain WGSL gives another answer");

    let times = best_in_turns(&mut [
        Box::new(|| {
            (0..QUEUED).try_for_each(|_| call().map(drop))?;
            Ok(out.wait()?)
        }),
        Box::new(|| plain.run(QUEUED)),
    ])?;
    Ok(times[0].div_duration_f64(times[1]))
}
