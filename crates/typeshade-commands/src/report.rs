//! How a command tells what it found.

use anyhow::Result;
use typeshade::{CompileError, Diagnostic, Program};

use crate::shell::Shell;

/// The exit status if all went well, warnings included.
pub const SUCCESS: u8 = 0;
/// The exit status for a program with errors.
pub const FAILURE: u8 = 1;
/// The exit status for a wrong call or an unreadable file. Any `Err` of a command gives it.
pub const WRONG_CALL: u8 = 2;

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
pub fn report(shell: &impl Shell, diagnostics: &[Diagnostic]) {
    let colour = shell.has_colour();
    for diagnostic in diagnostics {
        shell.tell(&format!("{}\n", diagnostic.render(colour)));
    }
}
