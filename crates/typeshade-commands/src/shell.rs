//! What a command needs of its process.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use typeshade::Host;

/// The files, the terminal and the clock of a command.
pub trait Shell: Host + Clone + 'static {
    /// Writes to standard output. A reader that has stopped listening is no fault.
    fn print(&self, output: &[u8]) -> Result<()>;

    /// Writes a line to standard error.
    fn tell(&self, line: &str);

    /// Whether standard error shows colours.
    fn has_colour(&self) -> bool;

    /// Writes the whole file or leaves the old one. It refuses any of the inputs, under any name.
    fn write(&self, path: &Path, inputs: &[&Path], contents: &[u8]) -> Result<()>;

    /// Makes a folder the working one, if it exists.
    fn enter(&self, folder: &Path);

    /// Does nothing for a while.
    fn sleep(&self, time: Duration);

    /// The time since some fixed moment.
    fn clock(&self) -> Duration;
}
