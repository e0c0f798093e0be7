//! Kernel functions on resident arrays, beside tuned hand-written WGSL on the same device.

pub mod builtins;
mod by_hand;

use anyhow::{Context, Result, ensure};
use typeshade::runtime::{Output, Resident, Runtime, Tier};

use self::by_hand::{Contender, Rival};
use super::timing::{best_in_turns, milliseconds};

/// Calls that return nothing are queued so many at a time, and then waited for.
const QUEUED: u32 = 8;
const BINS: usize = 256;

const KERNELS: [(&str, &str); 6] = [
    ("saxpy", include_str!("../../kernels/saxpy.shade.ts")),
    ("sum", include_str!("../../kernels/sum.shade.ts")),
    ("dot", include_str!("../../kernels/dot.shade.ts")),
    ("histogram", include_str!("../../kernels/histogram.shade.ts")),
    ("stencil", include_str!("../../kernels/stencil.shade.ts")),
    ("matmul", include_str!("../../kernels/matmul.shade.ts")),
];

/// Times kernel functions on the GPU against hand-written WGSL.
#[derive(clap::Args)]
pub struct Args {
    /// The arrays have 2^LOG2 elements; an even number from 12 [default: 26 on hardware, else 16].
    #[arg(long)]
    log2: Option<u32>,
    /// Only the kernels whose names contain this.
    #[arg(default_value = "")]
    filter: String,
}

/// The arrays of one contender.
struct Arrays {
    x: Resident<f32>,
    y: Resident<f32>,
    out: Resident<f32>,
    counts: Resident<u32>,
}

pub fn run(args: Args) -> Result<()> {
    let runtime = Runtime::new(Tier::Gpu);
    let gpu = runtime.gpu()?;
    let log2 = args.log2.unwrap_or(if gpu.is_hardware() { 26 } else { 16 });
    ensure!(
        log2.is_multiple_of(2) && (12..=28).contains(&log2),
        "--log2 is an even number from 12 to 28"
    );
    let mut random = fastrand::Rng::with_seed(1);
    let [x, y]: [Vec<f32>; 2] = [(); 2].map(|()| (0..1 << log2).map(|_| random.f32()).collect());
    println!(
        "{}, 2^{log2} elements; wall-clock ms for one call.\nThe copy moves as many bytes, by command or by shader, whichever is faster.\n",
        gpu.name()
    );
    println!(
        "| Kernel | Kernel function | By hand | Its best variant | Speed against it | GB/s | A copy's GB/s | Speed against the copy |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (name, source) in KERNELS.iter().filter(|(name, _)| name.contains(&args.filter)) {
        compare(name, source, &runtime, [&x, &y]).with_context(|| format!("in {name}"))?;
    }
    Ok(())
}

fn compare(name: &str, source: &str, runtime: &Runtime, [x, y]: [&[f32]; 2]) -> Result<()> {
    let gpu = runtime.gpu()?;
    let side = x.len().isqrt() as u32;
    let callable = typeshade::compile(source, &Default::default())?.callable("kernel")?;
    let arrays = Arrays {
        x: Resident::new(x),
        y: Resident::new(y),
        out: Resident::zeroed(x.len()),
        counts: Resident::zeroed(BINS),
    };
    let call = || -> Result<Output> {
        let call = callable.inputs().iter().fold(callable.call(runtime), |call, input| match input
            .name
            .as_str()
        {
            "x" => call.arg("x", &arrays.x),
            "y" => call.arg("y", &arrays.y),
            "out" => call.arg("out", &arrays.out),
            "counts" => call.arg("counts", &arrays.counts),
            other => call.arg(other, side),
        });
        Ok(call.run()?)
    };
    let ours: Vec<f32> = match (call()?.result::<f32>(), name) {
        (Some(total), _) => vec![total],
        (_, "histogram") => arrays.counts.read()?.into_iter().map(|count| count as f32).collect(),
        _ => arrays.out.read()?,
    };
    let is_queued = ours.len() > 1;
    let repeats = if is_queued && name != "matmul" { QUEUED } else { 1 };

    let rival = Rival::new(gpu, name, side, [x, y], ours.len());
    let mut variants = rival.variants();
    for variant in &variants {
        let close = |(a, b): (&f32, &f32)| (a - b).abs() <= 1e-3 * a.abs().max(1.0);
        ensure!(
            rival.answer(variant)?.iter().zip(&ours).all(close),
            "`{}` gives another answer",
            variant.label
        );
    }
    let traffic = 4
        * x.len() as u64
        * match name {
            "saxpy" | "matmul" => 3,
            "dot" | "stencil" => 2,
            _ => 1,
        };
    variants.extend(rival.copies(traffic / 2));
    let mut contenders: Vec<Box<dyn FnMut() -> Result<()>>> = vec![Box::new(|| {
        (0..repeats).try_for_each(|_| call().map(drop))?;
        if is_queued {
            arrays.out.wait().and(arrays.counts.wait())?;
        }
        Ok(())
    })];
    let rival = &rival;
    contenders.extend(
        variants
            .iter()
            .map(|variant| Box::new(move || rival.run(variant, repeats, !is_queued)) as Box<_>),
    );
    let times: Vec<_> =
        best_in_turns(&mut contenders)?.into_iter().map(|time| time / repeats).collect();

    let [ours, ref by_hand @ .., copy_command, copy_shader] = times[..] else {
        unreachable!("there are three contenders or more")
    };
    let (best, Contender { label, .. }) =
        by_hand.iter().zip(&variants).min_by_key(|(time, _)| **time).context("no variant")?;
    let copy = copy_command.min(copy_shader);
    let bandwidth = |time: std::time::Duration| traffic as f64 / time.as_secs_f64() / 1e9;
    let against_copy = match name {
        "matmul" => "| | ".to_owned(),
        _ => format!(
            "{:.0} | {:.0} | {:.0}%",
            bandwidth(ours),
            bandwidth(copy),
            100.0 * copy.div_duration_f64(ours)
        ),
    };
    let speed = 100.0 * best.div_duration_f64(ours);
    println!(
        "| {name} | {} | {} | {label} | {speed:.0}% | {against_copy} |",
        milliseconds(ours),
        milliseconds(*best)
    );
    Ok(())
}
