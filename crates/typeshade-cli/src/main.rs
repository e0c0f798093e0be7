//! The `typeshade` command: a thin shell over the library.

mod arrays;
mod calls;
mod clock;
mod common;
mod compare;
mod debug;
mod destination;
mod drawing;
mod execute;
mod film;
mod interrupt;
mod live;
mod lsp;
mod npy;
mod picture;
mod render;
mod report;
mod run;
mod staging;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use typeshade_commands::{build, check, explain, types};

const EXAMPLES: &str = "\
Examples:
  typeshade check blur.shade.ts
  typeshade build blur.shade.ts -o blur.wgsl --watch
  typeshade build scene.shade.ts --target glsl --entry paint
  typeshade run sum.shade.ts --entry total --input values.json
  typeshade compare sum.shade.ts --input values.json --tolerance 1e-5
  typeshade render sky.shade.ts --size 512x512 -o sky.png
  typeshade explain TS8070

Exit status: 0 on success; 1 if the program has errors or the run fails; 2 for a wrong call or an unreadable file.";

/// Compiles TypeShade, TypeScript that runs as a shader, and runs it on the CPU or the GPU.
#[derive(Parser)]
#[command(name = "typeshade", version, after_help = EXAMPLES)]
enum Command {
    Check(check::Args),
    Build(build::Args),
    /// Runs a function, a kernel function, or a compute or vertex entry.
    Run(run::Args),
    /// Runs on the oracle and on the GPU, and names the first value that differs.
    Compare(compare::Args),
    /// Draws a fragment entry, through the vertex entry if it takes varyings.
    Render(render::Args),
    /// Steps through a function, or one invocation of an entry.
    Debug(debug::Args),
    /// Serves an editor, in the Language Server Protocol, on standard input and output.
    Lsp(lsp::Args),
    Explain(explain::Args),
    Types(types::Args),
    /// Prints a completion script for a shell.
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Check(args) => check::run(args, &common::Process).map(ExitCode::from),
        Command::Build(args) => build::run(args, &common::Process).map(ExitCode::from),
        Command::Run(args) => run::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Render(args) => render::run(args),
        Command::Debug(args) => debug::run(args),
        Command::Lsp(args) => Ok(lsp::run(args)),
        Command::Explain(args) => explain::run(args, &common::Process).map(ExitCode::from),
        Command::Types(args) => types::run(args, &common::Process).map(ExitCode::from),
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
