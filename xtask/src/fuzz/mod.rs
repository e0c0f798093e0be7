//! Differential testing: generated programs must do the same on every tier, and in Node.

mod code;
mod generate;
mod gradients;
mod kernels;
mod node;
mod observe;
mod plain;
mod planted;
mod reference;
mod shrink;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use typeshade::runtime::{Adapter, Gpu, Runtime, Tier};

pub use self::generate::Start;
pub use self::node::Node;
pub use self::observe::Case;
use self::observe::{Checked, Witnesses};

/// A kind of generated program.
struct Family {
    case_of: fn(u64) -> Case,
    /// The folder of shrunken failures, which every batch runs first. A file's name is its seed.
    regressions: &'static str,
}

const TYPED: Family = Family { case_of, regressions: "xtask/regressions" };
const PLAIN: Family = Family { case_of: plain_case_of, regressions: "xtask/plain-regressions" };

/// The seeds within which a planted fault must show.
const SEEDS_FOR_A_FAULT: u64 = 500;

#[derive(clap::Args, Default)]
pub struct Args {
    /// The number of programs.
    #[arg(long, default_value_t = 10_000)]
    count: u64,
    /// The seed of the first.
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// Take only the seeds of kernel functions.
    #[arg(long)]
    kernels: bool,
    /// Write programs with types only in their signatures, and take their answers from Node.
    #[arg(long, conflicts_with_all = ["kernels", "plant"])]
    plain: bool,
    /// Compare gradients with finite differences.
    #[arg(long, conflicts_with_all = ["kernels", "plain", "plant", "node"])]
    gradients: bool,
    /// Report every failure by its seed and witness, without shrinking or keeping it.
    #[arg(long)]
    survey: bool,
    /// Also compare with the GPU tier.
    #[arg(long)]
    gpu: bool,
    /// Have the GPU take the shapes of large loops, though the programs' are small.
    #[arg(long, requires = "gpu")]
    shapes: bool,
    /// Also compare with Node, where a program means the same in TypeScript.
    #[arg(long)]
    node: bool,
    /// Compare the reference with Node alone, which tests the front end many times as fast.
    #[arg(long, requires = "node", conflicts_with = "gpu")]
    only_node: bool,
    /// Only write the programs to this folder, as for `cargo xtask browser --only`.
    #[arg(long)]
    write: Option<PathBuf>,
    /// Instead, show that a fault planted in each of five passes is caught.
    #[arg(long)]
    plant: bool,
}

pub fn case_of(seed: u64) -> Case {
    let (source, start, portable) = generate::program(seed);
    Case::new(source, start, portable, seed)
}

fn plain_case_of(seed: u64) -> Case {
    let (source, input) = plain::program(seed);
    Case { source, start: Start::Plain, portable: true, input }
}

fn verdict(case: &Case, witnesses: &mut Witnesses) -> Result<Checked> {
    catch_unwind(AssertUnwindSafe(|| case.check(witnesses)))
        .unwrap_or_else(|_| Err(anyhow!("a panic")))
}

/// Shrinks a failure and keeps it as a regression test.
fn keep_failure(
    folder: &str,
    seed: u64,
    case: Case,
    error: &anyhow::Error,
    witnesses: &mut Witnesses,
) -> Result<()> {
    let with_source = |source: &str| Case { source: source.to_owned(), ..case.clone() };
    // A refusal must keep its message; a disagreement only its witness.
    let kind = |error: &anyhow::Error| {
        let length = if error.to_string() == "refused" { usize::MAX } else { 9 };
        let text = format!("{error:#}");
        text.chars().take_while(|letter| *letter != '\n').take(length).collect::<String>()
    };
    let small = shrink::shrink(case.source.clone(), |source| {
        verdict(&with_source(source), witnesses).is_err_and(|other| kind(&other) == kind(error))
    });
    let folder = crate::tree::root().join(folder);
    std::fs::create_dir_all(&folder)?;
    let path = folder.join(format!("{seed}.shade.ts"));
    std::fs::write(&path, &small)?;
    println!(
        "seed {seed}, kept as {}:\n{small}{:#}\n",
        path.display(),
        verdict(&with_source(&small), witnesses).err().context("it passes now")?
    );
    Ok(())
}

fn catch_planted_faults() -> Result<()> {
    for (name, fault) in planted::FAULTS {
        let mut witnesses = Witnesses { planted: Some(fault), ..Witnesses::default() };
        let cases = (0..SEEDS_FOR_A_FAULT)
            .map(|seed| (seed, case_of(seed)))
            .filter(|(_, case)| case.start == Start::Function);
        let mut caught = cases.filter(|(_, case)| {
            case.check(&mut witnesses).is_err_and(|error| error.to_string() == "the planted fault")
        });
        println!(
            "caught by seed {}: {name}",
            caught.next().with_context(|| format!("not caught: {name}"))?.0
        );
    }
    Ok(())
}

pub fn run(args: Args) -> Result<()> {
    let Family { case_of, regressions } = if args.plain { PLAIN } else { TYPED };
    let wanted = |seed: &u64| !args.kernels || Start::of(*seed) == Start::Kernel;
    let seeds = (args.first..).filter(wanted).take(args.count as usize);
    if args.plant {
        return catch_planted_faults();
    }
    if let Some(folder) = &args.write {
        std::fs::create_dir_all(folder)?;
        return seeds.into_iter().try_for_each(|seed| {
            let source =
                if args.gradients { gradients::source(seed, false) } else { case_of(seed).source };
            Ok(std::fs::write(folder.join(format!("{seed}.shade.ts")), source)?)
        });
    }
    let gpu = args
        .gpu
        .then(|| Gpu::open(Adapter::Best))
        .transpose()?
        .map(|gpu| match args.shapes {
            true => Gpu::posing_as_hardware(gpu.device().clone(), gpu.queue().clone()),
            false => gpu,
        })
        .map(|gpu| Runtime::new(Tier::Gpu).with_gpu(gpu));
    if args.gradients {
        return gradients::run(seeds, gpu.as_ref());
    }
    let node = (args.node || args.plain).then(Node::start).transpose()?;
    let mut witnesses = Witnesses { gpu, node, only_node: args.only_node, planted: None };
    for path in crate::tree::files(regressions).unwrap_or_default() {
        let seed = path
            .file_name()
            .and_then(|name| name.to_str()?.strip_suffix(".shade.ts")?.parse().ok())
            .context("no seed")?;
        verdict(&Case { source: crate::tree::read(&path)?, ..case_of(seed) }, &mut witnesses)
            .with_context(|| path.display().to_string())?;
    }
    let mut failures = 0;
    let mut agreeing = 0;
    let mut portable = 0;
    let mut left_out = 0;
    for seed in seeds {
        let case = case_of(seed);
        if args.only_node && !case.portable {
            continue;
        }
        match verdict(&case, &mut witnesses) {
            Ok(Checked::Agrees) => {
                agreeing += 1;
                portable += u64::from(case.portable && witnesses.node.is_some());
            }
            Ok(Checked::Refused) => {}
            Ok(Checked::LeftOut) => left_out += 1,
            Err(error) if args.survey => {
                failures += 1;
                println!("seed {seed}: {:.400}", format!("{error:#}"));
            }
            Err(error) => {
                failures += 1;
                keep_failure(regressions, seed, case, &error, &mut witnesses)?;
                ensure!(failures < 4, "stopped at seed {seed}, after {failures} failures");
            }
        }
    }
    if left_out > 0 {
        println!("{left_out} programs are left out, since they round or trap");
    }
    ensure!(failures == 0, "{failures} programs disagree");
    println!(
        "{} programs agree on the CPU tiers, {} on the GPU and {portable} in Node",
        if args.only_node { 0 } else { agreeing },
        if args.gpu { agreeing } else { 0 }
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quick_batch_agrees() -> Result<()> {
        run(Args { count: 24, ..Args::default() })
    }

    #[test]
    fn a_quick_batch_without_annotations_agrees_with_node() -> Result<()> {
        match Node::for_a_test() {
            Some(_) => run(Args { count: 24, plain: true, ..Args::default() }),
            None => Ok(()),
        }
    }

    #[test]
    fn a_quick_batch_of_gradients_agrees_with_finite_differences() -> Result<()> {
        run(Args { count: 16, gradients: true, ..Args::default() })
    }

    #[test]
    fn planted_faults_are_caught() -> Result<()> {
        catch_planted_faults()
    }
}
