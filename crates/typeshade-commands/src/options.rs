//! The options that every compiling command shares.

use clap::ValueEnum;
use serde::Deserialize;
use typeshade::{Console, Level, Options, OutOfRange};

/// How results and diagnostics are printed.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
#[expect(missing_docs, reason = "clap would print them in every help text")]
pub enum Format {
    Human,
    Json,
}

/// A [`Console`] as a user spells it.
#[derive(Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "clap would print them in every help text")]
pub enum ConsoleChoice {
    Cpu,
    Gpu,
}

impl From<ConsoleChoice> for Console {
    fn from(choice: ConsoleChoice) -> Console {
        match choice {
            ConsoleChoice::Cpu => Console::Cpu,
            ConsoleChoice::Gpu => Console::Gpu,
        }
    }
}

/// An [`OutOfRange`] as a user spells it.
#[derive(Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "clap would print them in every help text")]
pub enum RangeChoice {
    Trap,
    Clamp,
}

impl From<RangeChoice> for OutOfRange {
    fn from(choice: RangeChoice) -> OutOfRange {
        match choice {
            RangeChoice::Trap => OutOfRange::Trap,
            RangeChoice::Clamp => OutOfRange::Clamp,
        }
    }
}

/// The options of every compiling command.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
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
    /// What they ask of the compiler.
    pub fn options(&self) -> Options {
        Options {
            level: if self.level == 0 { Level::O0 } else { Level::O1 },
            console: self.console.into(),
            exact: self.exact,
            core_type_inference: !self.no_core_type_inference,
            out_of_range: self.out_of_range.into(),
        }
    }
}
