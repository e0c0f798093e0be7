//! The `cpu` tier in the npm package, beside the same source run as JavaScript.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use typeshade::Options;
use typeshade::runtime::Value;

use super::cpu::ours::Ours;
use super::kernels::argument::Argument;
use super::kernels::case::Case;
use super::kernels::kernel::{Kernel, Size};
use super::kernels::{Selection, ratio};
use super::timing::{geometric_mean, milliseconds};
use crate::{npm, tree};

const SCRIPT: &str = "xtask/peers/wasm.mjs";
/// The kernels that are not also JavaScript on typed arrays: they have vectors, textures, objects
/// for elements, or barriers.
const LEFT_OUT: [&str; 5] = ["n-body", "fft", "blur", "fluid", "droplets"];
/// JavaScript computes in doubles, so its answer is near ours but not the same.
const LEAST_TOLERANCE: f64 = 1e-3;

/// Races kernel functions in Node against their own source as JavaScript.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Runs at this size only.
    #[arg(long)]
    size: Option<Size>,
    /// How many turns each side takes.
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Takes the package as it was last built.
    #[arg(long)]
    no_build: bool,
    /// Options for Node, such as `--experimental-wasm-relaxed-simd` or `--perf-basic-prof`.
    #[arg(last = true)]
    node: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let mut kernels = args.selection.kernels()?;
    kernels.retain(|kernel| !LEFT_OUT.contains(&kernel.name));
    ensure!(!kernels.is_empty(), "no such kernel is also JavaScript");
    if !args.no_build {
        npm::Build::default().run()?;
    }
    println!("In Node, on one thread. A speed is JavaScript's time over ours.\n");
    println!(
        "| Kernel | Size | First call, ms | JavaScript, ms | Typed arrays, ms | Resident, ms | Speed, typed arrays | Speed, resident |"
    );
    println!("{}|", "|---".repeat(8));
    let mut rows = Vec::new();
    for size in args.size.map_or(vec![Size::Small, Size::Large], |size| vec![size]) {
        for kernel in &kernels {
            let times = race(kernel, size, &args).context(kernel.name)?;
            let [_, plain, ours @ ..] = times;
            let speeds = ours.map(|time| plain.div_duration_f64(time));
            let cells = [&times.map(milliseconds)[..], &speeds.map(ratio)].concat();
            println!("| {} | {size:?} | {} |", kernel.name, cells.join(" | "));
            rows.push(speeds);
        }
    }
    let mean = |at: usize| geometric_mean(&Vec::from_iter(rows.iter().map(|speeds| speeds[at])));
    println!("| **geometric mean** | | | | | | {} | {} |", ratio(mean(0)), ratio(mean(1)));
    Ok(())
}

/// The times of our first call, of JavaScript, and of our calls with copies and without.
fn race(kernel: &Kernel, size: Size, args: &Args) -> Result<[Duration; 4]> {
    let folder = tempfile::tempdir()?;
    let (source, case) = (kernel.source()?, kernel.case(size));
    let callable = typeshade::compile(&source, &Options::default())?.callable(kernel.entry)?;
    let mut inputs = Vec::new();
    for input in callable.inputs() {
        let at = case.names.iter().position(|name| input.name == *name);
        let at = at.with_context(|| format!("the case lacks `{}`", input.name))?;
        let argument = &case.arguments[at];
        fs::write(folder.path().join(case.names[at]), argument.bytes())?;
        inputs.push(json!({
            "name": case.names[at],
            "type": argument.number_type(),
            "isArray": argument.is_array(),
            "isRestored": case.restored.contains(&at),
        }));
    }
    let described =
        json!({ "source": source, "entry": kernel.entry, "inputs": inputs, "rounds": args.rounds });
    fs::write(folder.path().join("case.json"), described.to_string())?;

    // Text that is evaluated takes its imports from the working folder.
    let output = Command::new("node")
        .args(&args.node)
        .args(["--input-type=module", "--eval", &tree::read(SCRIPT)?])
        .arg(folder.path())
        .current_dir(tree::root().join(npm::WORKSPACE))
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run node; install Node.js")?;
    ensure!(output.status.success(), "the race failed");
    check_answers(kernel, &source, case, folder.path())?;
    let times: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let time = |name| Duration::from_secs_f64(times[name].as_f64().expect("it is timed") / 1e3);
    Ok(["first", "plain", "copied", "resident"].map(time))
}

/// All the numbers of a result, in order.
fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Bool(truth) => vec![f64::from(*truth)],
        Value::I32(number) => vec![f64::from(*number)],
        Value::U32(number) => vec![f64::from(*number)],
        Value::F32(number) => vec![f64::from(*number)],
        Value::F64(number) => vec![*number],
        Value::List(items) => items.iter().flat_map(numbers).collect(),
        Value::Struct(fields) => fields.iter().flat_map(|(_, field)| numbers(field)).collect(),
        Value::Text(_) | Value::Undefined => Vec::new(),
    }
}

/// The package must give the bits of native code, and JavaScript come near them.
fn check_answers(kernel: &Kernel, source: &str, case: Case, folder: &Path) -> Result<()> {
    let mut native = Ours::new(source, kernel.entry, &Options::default(), case)?;
    let tolerance = kernel.tolerance.max(LEAST_TOLERANCE);
    let returned = native.output()?.value().map(|value| numbers(&value)).unwrap_or_default();
    let returned = Argument::Doubles(returned.into_iter().collect());
    let mut answers =
        Vec::from_iter((!returned.bytes().is_empty()).then_some(("return", &returned)));
    let written = native.written().into_iter();
    answers.extend(written.map(|at| (native.case.names[at], &native.case.arguments[at])));
    for (name, argument) in answers {
        let answer = |side| fs::read(folder.join(format!("{name}.{side}")));
        for side in ["copied", "resident"] {
            ensure!(answer(side)? == *argument.bytes(), "`{name}` differs from native code's");
        }
        let distance = argument.relative_distance(&argument.bytes(), &answer("plain")?);
        ensure!(distance <= tolerance, "JavaScript's `{name}` is {distance:e} from ours");
    }
    Ok(())
}
