//! The `cpu` tier beside lavapipe and hand-vectorised Rust.

mod native;
mod workload;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use typeshade::runtime::{Runtime, Tier};
use typeshade::{Options, Program};

use self::workload::{Data, WORKLOADS, Workload};
use super::timing::{best_in_turns, geometric_mean, lavapipe, milliseconds};

/// Times the `cpu` tier against lavapipe and Rust.
#[derive(clap::Args)]
pub struct Args {
    /// Runs only the kernels whose names contain this.
    only: Option<String>,
}

/// The ratios of each kernel and size.
#[derive(Default)]
struct Ratios {
    over_lavapipe: Vec<f64>,
    behind_rust: Vec<f64>,
    inference_gain: Vec<f64>,
}

pub fn run(args: Args) -> Result<()> {
    let cpu = Runtime::new(Tier::Cpu);
    let lavapipe = lavapipe()?;
    let wanted = |name: &str| args.only.as_deref().is_none_or(|only| name.contains(only));
    let chosen = || WORKLOADS.iter().filter(|workload| wanted(workload.name));

    println!("Milliseconds, best of many runs, on {} threads\n", rayon::current_num_threads());
    println!(
        "| Kernel | Size | cpu | As a kernel function | Without inference | lavapipe | Rust | lavapipe / cpu | cpu / Rust |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    let mut ratios = Ratios::default();
    for workload in chosen() {
        for size in workload.sizes {
            compare(workload, size, [&cpu, &lavapipe], &mut ratios)
                .with_context(|| format!("{} at {size}", workload.name))?;
        }
    }
    let slowest = ratios.over_lavapipe.iter().copied().fold(f64::INFINITY, f64::min);
    println!(
        "\nlavapipe / cpu: {:.1}x in the geometric mean, {slowest:.1}x at the least",
        geometric_mean(&ratios.over_lavapipe)
    );
    println!("cpu / Rust: {:.2}x in the geometric mean", geometric_mean(&ratios.behind_rust));
    println!(
        "without inference / cpu: {:.2}x in the geometric mean",
        geometric_mean(&ratios.inference_gain)
    );

    println!("\nMilliseconds from source to the first result, with no cache\n");
    println!(
        "| Kernel | Lines | cpu | lavapipe | Ratio | Lanes | Checks and guards without inference | With |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    chosen().try_for_each(|workload| first_result(workload, [&cpu, &lavapipe]))?;
    if wanted("sum") {
        tree_sum(&cpu)?;
    }
    Ok(())
}

fn compile(source: &str, core_type_inference: bool) -> Result<Program> {
    Ok(typeshade::compile(source, &Options { core_type_inference, ..Options::default() })?)
}

fn compare(
    workload: &Workload,
    size: u32,
    [cpu, lavapipe]: [&Runtime; 2],
    ratios: &mut Ratios,
) -> Result<()> {
    let program = compile(workload.source, true)?;
    let unchecked = compile(workload.source, false)?;
    let mut contenders =
        vec![(cpu, &program, "main"), (cpu, &unchecked, "main"), (lavapipe, &program, "main")];
    if program.callable("kernel").is_ok() {
        contenders.push((cpu, &program, "kernel"));
    }
    let answer = |&(runtime, program, entry): &(&Runtime, &Program, &str)| {
        let data = Data::new(workload, size);
        data.run(runtime, program, entry)?;
        data.output()
    };
    let expected = answer(&contenders[0])?;
    for contender in &contenders[1..] {
        // Only the GPU may round differently, and a few rays or orbits then go astray.
        let (tolerance, share) =
            if contender.0.tier() == Tier::Gpu { (2e-3, 0.97) } else { (0.0, 1.0) };
        let agreeing = answer(contender)?
            .iter()
            .zip(&expected)
            .filter(|(a, b)| (**a - **b).abs() <= tolerance * b.abs().max(1.0))
            .count();
        ensure!(
            agreeing as f64 >= share * expected.len() as f64,
            "`{}` on {} gives other answers",
            contender.2,
            contender.0.tier()
        );
    }

    let on_host = Data::new(workload, size);
    let on_device = Data::new(workload, size);
    let mut runs: Vec<Box<dyn FnMut() -> Result<()>>> = Vec::new();
    for &(runtime, program, entry) in &contenders {
        let data = if runtime.tier() == Tier::Gpu { &on_device } else { &on_host };
        runs.push(Box::new(move || data.run(runtime, program, entry)));
    }
    if let Some(native) = workload.native {
        let mut arrays =
            (workload.arrays)(size as usize).into_iter().map(|array| array.1).collect::<Vec<_>>();
        let mut out = arrays.pop().context("a workload has an output")?;
        native(&arrays, &mut out, size as usize);
        ensure!(out == expected, "the Rust gives other answers");
        runs.push(Box::new(move || {
            native(&arrays, &mut out, size as usize);
            Ok(())
        }));
    }
    let times = best_in_turns(&mut runs)?;
    let ours = times[0];
    let without = times[1];
    let theirs = times[2];
    let kernel = times[3..contenders.len()].first().copied();
    let rust = times.get(contenders.len()).copied();
    let behind = rust.map(|rust| ours.div_duration_f64(rust));
    ratios.over_lavapipe.push(theirs.div_duration_f64(ours));
    ratios.inference_gain.push(without.div_duration_f64(ours));
    ratios.behind_rust.extend(behind);
    let cell = |time: Option<Duration>| time.map(milliseconds).unwrap_or_default();
    println!(
        "| {} | {size} | {} | {:.1}x | {} |",
        workload.name,
        [Some(ours), kernel, Some(without), Some(theirs), rust].map(cell).join(" | "),
        theirs.div_duration_f64(ours),
        behind.map(|ratio| format!("{ratio:.2}x")).unwrap_or_default(),
    );
    Ok(())
}

fn first_result(workload: &Workload, runtimes: [&Runtime; 2]) -> Result<()> {
    let mut runs = runtimes.map(|runtime| -> Box<dyn FnMut() -> Result<()>> {
        let data = Data::new(workload, workload.least_size);
        Box::new(move || data.run(runtime, &compile(workload.source, true)?, "main"))
    });
    let times = best_in_turns(&mut runs)?;
    let program = compile(workload.source, true)?;
    let without = workload::statistics(&program, false)?;
    let with = workload::statistics(&program, true)?;
    println!(
        "| {} | {} | {} | {} | {:.2} | {} | {} | {} |",
        workload.name,
        workload.source.lines().count(),
        milliseconds(times[0]),
        milliseconds(times[1]),
        times[0].div_duration_f64(times[1]),
        with.lanes,
        without.checks + without.guards,
        with.checks + with.guards,
    );
    Ok(())
}

fn tree_sum(cpu: &Runtime) -> Result<()> {
    let program = compile(include_str!("../../kernels/sum.shade.ts"), true)?;
    let x = workload::random(1 << 24);
    let ours = || cpu.call(&program, "kernel").arg("x", &x).run()?.result::<f32>().context("a sum");
    let exact: f64 = x.iter().copied().map(f64::from).sum();
    for sum in [ours()?, native::sum(&x)] {
        ensure!((f64::from(sum) / exact - 1.0).abs() < 1e-5, "a sum is {sum}, not {exact}");
    }
    let times = best_in_turns(&mut [
        Box::new(|| ours().map(drop)),
        Box::new(|| {
            std::hint::black_box(native::sum(&x));
            Ok(())
        }),
    ])?;
    let [ours, rust] = [times[0], times[1]].map(milliseconds);
    println!(
        "\nSum of 2^24 floats: {ours} ms in tree order, {rust} ms in Rust, {:.2}x",
        times[0].div_duration_f64(times[1])
    );
    Ok(())
}
