//! Cold compiles from source to WGSL, beside naga's WGSL to WGSL on the same program.
//!
//! For a program of one file, the *back half* is the share of our time that follows the frontend.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::programs::{Sources, Style};
use super::timing::{best_in_turns, milliseconds};
use crate::goldens::validate;

#[derive(clap::Args)]
pub struct Args {
    /// The styles of program; all by default.
    #[arg(long, value_enum, value_delimiter = ',')]
    styles: Vec<Style>,
    /// The numbers of functions.
    #[arg(long, value_delimiter = ',', default_value = "10,100,1000,10000")]
    sizes: Vec<usize>,
    /// Only compile the first program so many times, for a profiler, and print the growth of peak memory.
    #[arg(long)]
    repeat: Option<usize>,
}

/// The most memory that this process has had resident, in KiB. Only Linux tells.
pub fn memory_kib(field: &str) -> Option<u64> {
    memory_kib_of(std::process::id(), field)
}

/// The same for another process.
pub fn memory_kib_of(process: u32, field: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| {
        line.strip_prefix(field)?.trim_matches([':', ' ', '\t', 'k', 'B']).parse().ok()
    })
}

/// Peak memory of one cold compile, measured in a process of its own.
fn peak_kib(style: Style, size: usize) -> Result<String> {
    let style = style.to_possible_value().context("every style has a name")?;
    let args = [
        "bench",
        "compile",
        "--repeat",
        "1",
        "--styles",
        style.get_name(),
        "--sizes",
        &size.to_string(),
    ];
    Ok(String::from_utf8(
        std::process::Command::new(std::env::current_exe()?).args(args).output()?.stdout,
    )?
    .trim()
    .to_owned())
}

fn through_naga(wgsl: &str) -> Result<String> {
    let (module, info) = validate(wgsl)?;
    Ok(naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty())?)
}

fn compare(name: &str, sources: &Sources, peak: &str) -> Result<()> {
    let wgsl = sources.compile()?.wgsl().to_owned();
    let mut contenders: Vec<Box<dyn FnMut() -> Result<()>>> = vec![
        Box::new(|| Ok(_ = black_box(sources.compile()?))),
        Box::new(|| Ok(_ = black_box(through_naga(&wgsl)?))),
    ];
    if let [(_, text)] = &sources.0[..] {
        contenders.push(Box::new(|| Ok(_ = black_box(typeshade::stages::front_end(text)))));
    }
    let times = best_in_turns(&mut contenders)?;
    let share = |front_end: &Duration| 100.0 * (1.0 - front_end.div_duration_f64(times[0]));
    let behind =
        times.get(2).map_or(String::new(), |front_end| format!("{:.0}%", share(front_end)));
    println!(
        "{name:<34} {:>9} {:>10} {:>10} {:>6.2}x {behind:>9} {peak:>9}",
        wgsl.matches("fn ").count(),
        milliseconds(times[0]),
        milliseconds(times[1]),
        times[1].div_duration_f64(times[0]),
    );
    Ok(())
}

pub fn run(args: Args) -> Result<()> {
    let styles = if args.styles.is_empty() { Style::value_variants() } else { &args.styles };
    if let Some(repeat) = args.repeat {
        // A first small compile pages the compiler's own code in.
        styles[0].sources(1).compile()?;
        let sources = styles[0].sources(args.sizes[0]);
        let before = memory_kib("VmRSS");
        (0..repeat).try_for_each(|_| sources.compile().map(drop))?;
        println!(
            "{}",
            before
                .zip(memory_kib("VmHWM"))
                .map_or("-".to_owned(), |(before, peak)| (peak - before).to_string())
        );
        return Ok(());
    }
    println!(
        "{:<34} {:>9} {:>10} {:>10} {:>7} {:>9} {:>9}",
        "program", "functions", "ours, ms", "naga, ms", "ratio", "back half", "peak, KiB"
    );
    for &style in styles {
        for &size in &args.sizes {
            compare(
                &format!("{style:?}").to_lowercase(),
                &style.sources(size),
                &peak_kib(style, size)?,
            )?;
        }
    }
    // Programs that people might write, which nothing was tuned to.
    let written = ["goldens/programs", "goldens/graphics"]
        .into_iter()
        .filter(|_| args.styles.is_empty())
        .map(crate::tree::files);
    for path in written.collect::<Result<Vec<_>>>()?.concat() {
        if let Some(name) =
            path.file_name().and_then(|name| name.to_str()?.strip_suffix(".shade.ts"))
        {
            compare(
                &name[..name.len().min(34)],
                &Sources(vec![(super::programs::ROOT.to_owned(), crate::tree::read(&path)?)]),
                "",
            )?;
        }
    }
    Ok(())
}
