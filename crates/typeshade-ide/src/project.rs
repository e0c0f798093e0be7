//! The shaders that a query may search besides the open ones.

use std::path::PathBuf;

/// A function that lists paths is one, such as `Vec::new`.
pub trait Project {
    /// Its shaders. Only a query that needs them asks.
    fn shaders(&self) -> Vec<PathBuf>;

    /// Whether the answer is no longer wanted. A search asks between two shaders, and then ends with
    /// what it has; a rename is refused.
    fn is_abandoned(&self) -> bool {
        false
    }
}

impl<F: Fn() -> Vec<PathBuf>> Project for F {
    fn shaders(&self) -> Vec<PathBuf> {
        self()
    }
}
