//! The `typeshade` command: a thin shell over the library.

mod build;
mod check;
mod common;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

const EXAMPLES: &str = "\
Examples:
  typeshade check blur.shade.ts
  typeshade build blur.shade.ts -o blur.wgsl --watch
  typeshade build scene.shade.ts --target glsl --entry paint
  typeshade run sum.shade.ts --entry total --input values.json
  typeshade render sky.shade.ts --size 512x512 -o sky.png
  typeshade explain TS8070

Exit status: 0 on success; 1 if the program has errors or the run fails; 2 for a wrong call or an unreadable file.";

/// Compiles TypeShade, TypeScript that runs as a shader, and runs it on the CPU or the GPU.
#[derive(Parser)]
#[command(name = "typeshade", version, after_help = EXAMPLES)]
enum Command {
    /// Reports errors and warnings.
    Check(check::Args),
    /// Prints or writes one output.
    Build(build::Args),
    /// Prints a completion script for a shell.
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Check(args) => check::run(args),
        Command::Build(args) => build::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "typeshade", &mut script);
            common::print(script).map(|()| ExitCode::SUCCESS)
        }
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(common::WRONG_CALL)
    })
}
