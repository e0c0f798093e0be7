//! `npx typeshade-rs`.

use clap::{CommandFactory, FromArgMatches, Parser};
use typeshade::{Compiler, Options};
use typeshade_commands::{
    FAILURE, SUCCESS, Shell, WRONG_CALL, build, check, explain, outcome, report, types,
};
use wasm_bindgen::prelude::*;

use crate::entering::with_stack;
use crate::sync;
use crate::system::System;

const EXAMPLES: &str = "\
Examples:
  typeshade-rs check blur.shade.ts
  typeshade-rs build blur.shade.ts -o blur.wgsl --watch
  typeshade-rs sync src
  typeshade-rs explain TS8070

Exit status: 0 on success; 1 if the program has errors; 2 for a wrong call or an unreadable file.";

/// Compiles TypeShade, TypeScript that runs as a shader.
#[derive(Parser)]
#[command(name = "typeshade-rs", version, after_help = EXAMPLES)]
enum Command {
    Check(check::Args),
    Build(build::Args),
    /// Writes NAME.shade.d.ts beside each NAME.shade.ts, for an app's `tsc`.
    Sync {
        /// The shaders, or the folders to search for them.
        #[arg(default_value = ".", value_name = "PATH")]
        folders: Vec<String>,
    },
    Explain(explain::Args),
    Types(types::Args),
}

/// The shared commands' examples name the native command.
fn renamed(command: clap::Command) -> clap::Command {
    match command.get_after_help().map(ToString::to_string) {
        Some(examples) => command.after_help(examples.replace("typeshade ", "typeshade-rs ")),
        None => command,
    }
}

fn declare(folders: &[String], system: &System) -> anyhow::Result<u8> {
    let mut compiler = Compiler::with_host(Options::default(), system.clone());
    let mut status = SUCCESS;
    for folder in folders {
        for shader in sync::shaders_below(system, folder)? {
            match outcome(compiler.compile(&shader))? {
                (Some(program), _) => sync::write_declarations(system, &shader, &program)?,
                (None, diagnostics) => {
                    report(system, &diagnostics);
                    status = FAILURE;
                }
            }
        }
    }
    Ok(status)
}

fn run(args: Vec<String>, system: &System) -> anyhow::Result<u8> {
    let words = std::iter::once(System::COMMAND.to_owned()).chain(args);
    let matches = Command::command().mut_subcommands(renamed).try_get_matches_from(words);
    match matches.and_then(|matches| Command::from_arg_matches(&matches)) {
        Ok(Command::Check(args)) => check::run(args, system),
        Ok(Command::Build(args)) => build::run(args, system),
        Ok(Command::Sync { folders }) => declare(&folders, system),
        Ok(Command::Explain(args)) => explain::run(args, system),
        Ok(Command::Types(args)) => types::run(args, system),
        Err(help) if !help.use_stderr() => {
            system.print(help.to_string().as_bytes()).map(|()| SUCCESS)
        }
        Err(wrong) => {
            system.tell(wrong.to_string().trim_end());
            Ok(WRONG_CALL)
        }
    }
}

/// Runs the command with the arguments after its name, and gives the exit status.
#[wasm_bindgen(js_name = runCommand)]
pub fn run_command(args: Vec<String>, system: &System) -> u8 {
    with_stack(|| run(args, system)).unwrap_or_else(|error| {
        system.tell(&format!("error: {error:#}"));
        WRONG_CALL
    })
}
