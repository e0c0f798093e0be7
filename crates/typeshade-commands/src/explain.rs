//! `typeshade explain`.

use anyhow::{Context, Result};

use crate::report::SUCCESS;
use crate::shell::Shell;

/// Prints the page of a diagnostic code or a rule, or lists them all.
#[derive(clap::Args)]
pub struct Args {
    /// A code such as TS8071, or a rule such as 7.2.
    topic: Option<String>,
}

fn topics() -> String {
    let codes = typeshade::Code::ALL.iter().map(|code| format!("{code}: {}\n", code.meaning()));
    typeshade::rules().map(|rule| format!("{rule}\n")).chain(codes).collect()
}

/// Runs the command, and gives its exit status.
pub fn run<S: Shell>(args: Args, shell: &S) -> Result<u8> {
    let text = match &args.topic {
        Some(topic) => typeshade::explain(topic).with_context(|| {
            format!("`{topic}` is neither a code nor a rule; `{} explain` lists them", S::COMMAND)
        })?,
        None => topics(),
    };
    shell.print(text.as_bytes()).map(|()| SUCCESS)
}
