//! `typeshade lsp`.

use std::io::{self, BufReader};
use std::process::ExitCode;

use typeshade_lsp::Ending;

use crate::common::CompileArgs;

#[derive(clap::Args)]
pub struct Args {
    /// Changes nothing. Some editors pass it to every server.
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: Args) -> ExitCode {
    match typeshade_lsp::serve(args.compile.options(), BufReader::new(io::stdin()), io::stdout()) {
        Ending::Orderly => ExitCode::SUCCESS,
        Ending::Abrupt => ExitCode::FAILURE,
    }
}
