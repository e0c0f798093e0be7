//! `typeshade types`.

use anyhow::Result;

use crate::report::SUCCESS;
use crate::shell::Shell;

/// Prints a .d.ts file that lets editors complete names in shader files.
#[derive(clap::Args)]
pub struct Args {}

/// Runs the command, and gives its exit status.
pub fn run(_: Args, shell: &impl Shell) -> Result<u8> {
    shell.print(typeshade::type_declarations().as_bytes()).map(|()| SUCCESS)
}
