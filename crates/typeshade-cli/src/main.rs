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

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use typeshade_commands::{build, check, explain};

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
    /// Reports errors and warnings.
    Check(check::Args),
    /// Prints or writes one output.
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
    /// Prints the page of a diagnostic code or a rule, or lists them all.
    Explain {
        /// A code such as TS8071, or a rule such as 7.2.
        topic: Option<String>,
    },
    /// Prints a .d.ts file that lets editors complete names in shader files.
    Types,
    /// Prints a completion script for a shell.
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
}

fn print(output: impl AsRef<[u8]>) -> anyhow::Result<ExitCode> {
    common::print(output).map(|()| ExitCode::SUCCESS)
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
        Command::Explain { topic } => explain(topic.as_deref()).and_then(print),
        Command::Types => print(typeshade::type_declarations()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "typeshade", &mut script);
            print(script)
        }
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(common::WRONG_CALL)
    })
}
