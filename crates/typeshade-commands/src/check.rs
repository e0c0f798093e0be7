//! `typeshade check`.

use std::collections::HashSet;
use std::path::PathBuf;

use typeshade::Compiler;

use crate::options::{CompileArgs, Format};
use crate::report::{WRONG_CALL, diagnostics_json, outcome, report};
use crate::shell::Shell;

/// Reports errors and warnings.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  typeshade check shaders/*.shade.ts --format json")]
pub struct Args {
    /// The root file of each program.
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    compile: CompileArgs,
}

/// Runs the command, and gives its exit status.
pub fn run(args: Args, shell: &impl Shell) -> anyhow::Result<u8> {
    let mut compiler = Compiler::with_host(args.compile.options(), shell.clone());
    let mut diagnostics = Vec::new();
    let mut unreadable = false;
    for file in &args.files {
        match outcome(compiler.compile(file)) {
            Ok((_, found)) => diagnostics.extend(found),
            Err(error) => {
                shell.tell(&format!("error: {error}"));
                unreadable = true;
            }
        }
    }
    // Two programs may import one file.
    let mut seen = HashSet::new();
    diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
    match args.compile.format {
        Format::Json => shell.print(diagnostics_json(&diagnostics).as_bytes())?,
        Format::Human => report(shell, &diagnostics),
    }
    Ok(if unreadable {
        WRONG_CALL
    } else {
        diagnostics.iter().any(|found| found.is_error()).into()
    })
}
