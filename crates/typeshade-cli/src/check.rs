//! `typeshade check`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::common::{self, CompileArgs, Format};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  typeshade check shaders/*.shade.ts --format json")]
pub struct Args {
    /// The root file of each program.
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut compiler = args.compile.compiler();
    let mut diagnostics = Vec::new();
    let mut unreadable = false;
    for file in &args.files {
        match common::outcome(compiler.compile(file)) {
            Ok((_, found)) => diagnostics.extend(found),
            Err(error) => {
                eprintln!("error: {error}");
                unreadable = true;
            }
        }
    }
    // Two programs may import one file.
    let mut seen = HashSet::new();
    diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
    match args.compile.format {
        Format::Json => common::print(common::diagnostics_json(&diagnostics))?,
        Format::Human => common::report(&diagnostics),
    }
    Ok(ExitCode::from(if unreadable {
        common::WRONG_CALL
    } else {
        diagnostics.iter().any(|found| found.is_error()).into()
    }))
}
