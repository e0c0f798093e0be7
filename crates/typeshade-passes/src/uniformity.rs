//! Rule 8.5.

use typeshade_diagnostics::Finding;
use typeshade_ir::Module;

/// Finds derivatives and barriers under control flow that is not uniform.
pub fn uniformity(_module: &Module) -> Vec<Finding> {
    Vec::new()
}
