//! The options and reporting that every compiling command shares.

use std::io::{IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use typeshade::{
    CompileError, Compiler, Console, Diagnostic, Disk, Level, Options, OutOfRange, Program,
};

/// The exit status for a wrong call or an unreadable file. Any `Err` of a command gives it.
pub const WRONG_CALL: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Human,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum ConsoleChoice {
    Cpu,
    Gpu,
}

#[derive(Clone, Copy, ValueEnum)]
enum RangeChoice {
    Trap,
    Clamp,
}

#[derive(clap::Args)]
pub struct CompileArgs {
    /// The optimisation level; none changes a result.
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 1, value_parser = clap::value_parser!(u8).range(0..=1))]
    level: u8,
    /// Where `console` calls are recorded; `gpu` adds a buffer to the WGSL.
    #[arg(long, value_enum, default_value = "cpu")]
    console: ConsoleChoice,
    /// Keep every range and divisor check.
    #[arg(long)]
    no_core_type_inference: bool,
    /// What an index out of range does in a run.
    #[arg(long, value_enum, default_value = "trap")]
    out_of_range: RangeChoice,
    /// Give the CPU's bits for operations on `f32` on any GPU.
    #[arg(long)]
    exact: bool,
    /// How results and diagnostics are printed.
    #[arg(long, value_enum, default_value = "human")]
    pub format: Format,
}

impl CompileArgs {
    pub fn options(&self) -> Options {
        Options {
            level: if self.level == 0 { Level::O0 } else { Level::O1 },
            console: if matches!(self.console, ConsoleChoice::Gpu) {
                Console::Gpu
            } else {
                Console::Cpu
            },
            exact: self.exact,
            core_type_inference: !self.no_core_type_inference,
            out_of_range: if matches!(self.out_of_range, RangeChoice::Clamp) {
                OutOfRange::Clamp
            } else {
                OutOfRange::Trap
            },
        }
    }

    pub fn compiler(&self) -> Compiler {
        Compiler::with_host(self.options(), Disk)
    }

    /// Compiles a file. The program is `None` if the diagnostics hold an error.
    pub fn compile(&self, file: &Path) -> Result<(Option<Program>, Vec<Diagnostic>)> {
        let mut compiler = self.compiler();
        let compiled = outcome(compiler.compile(file));
        // The process is about to end, which frees the database faster than dropping it.
        std::mem::forget(compiler);
        compiled
    }
}

/// Splits a compilation into its program and its diagnostics.
pub fn outcome(
    compiled: Result<Program, CompileError>,
) -> Result<(Option<Program>, Vec<Diagnostic>)> {
    match compiled {
        Ok(program) => Ok((Some(program.clone()), program.warnings().to_vec())),
        Err(CompileError::Refused { diagnostics, .. }) => Ok((None, diagnostics)),
        Err(other) => Err(anyhow::anyhow!("{other}")),
    }
}

/// The JSON object that holds only diagnostics, as one line.
pub fn diagnostics_json(diagnostics: &[Diagnostic]) -> String {
    format!("{}\n", serde_json::json!({ "diagnostics": diagnostics }))
}

/// Prints diagnostics for people, on standard error.
pub fn report(diagnostics: &[Diagnostic]) {
    let mut errors = std::io::stderr().lock();
    let colour = errors.is_terminal() && std::env::var_os("NO_COLOR").is_none();
    for diagnostic in diagnostics {
        // There is nowhere left to report a failure to report.
        _ = writeln!(errors, "{}\n", diagnostic.render(colour));
    }
}

/// Writes to standard output. A reader that has stopped listening is no fault.
pub fn print(output: impl AsRef<[u8]>) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(output.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the output")
        }
        _ => Ok(()),
    }
}
