//! New WGSL after one body has changed, beside a cold compile of the same program.

use std::hint::black_box;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::compile::memory_kib;
use super::programs::{ROOT, Style};
use super::timing::{best_in_turns, milliseconds};

#[derive(clap::Args)]
pub struct Args {
    /// The number of functions.
    #[arg(long, default_value_t = 1000)]
    size: usize,
    /// The number of further edits over which memory is watched.
    #[arg(long, default_value_t = 10_000)]
    edits: usize,
}

pub fn run(args: Args) -> Result<()> {
    println!("{:<10} {:>10} {:>14} {:>7}", "files", "cold, ms", "one edit, ms", "ratio");
    for style in [Style::Imports, Style::Arithmetic] {
        let sources = style.sources(args.size);
        // The last file holds leaves of the call tree, the worst place for an edit.
        let (path, text) = &sources.0[sources.0.len() - 1];
        let version = |number: usize| {
            Arc::<str>::from(text.replacen("s * 0.5", &format!("s * 0.{number}1"), 1))
        };
        let versions: Vec<_> = (0..8).map(version).collect();
        let (mut compiler, mut turns) = (sources.compiler(), versions.iter().cycle());
        let before = compiler.compile(ROOT)?;
        let times = best_in_turns(&mut [
            Box::new(|| Ok(_ = black_box(sources.compile()?))),
            Box::new(|| {
                turns.next().into_iter().for_each(|text| compiler.set_file(path, text.clone()));
                ensure!(
                    compiler.compile(ROOT)?.wgsl().len() != before.wgsl().len(),
                    "the edit changed nothing"
                );
                Ok(())
            }),
        ])?;
        let (cold, warm) = (milliseconds(times[0]), milliseconds(times[1]));
        println!(
            "{:<10} {cold:>10} {warm:>14} {:>6.1}x",
            sources.0.len(),
            times[0].div_duration_f64(times[1])
        );
        if style == Style::Imports {
            let mut resident = Vec::new();
            for edit in 1..=args.edits {
                compiler.set_file(path, version(edit));
                compiler.compile(ROOT)?;
                resident.extend(memory_kib("VmRSS").filter(|_| edit % args.edits.div_ceil(5) == 0));
            }
            println!("resident KiB over {} edits: {resident:?}", args.edits);
        }
    }
    Ok(())
}
