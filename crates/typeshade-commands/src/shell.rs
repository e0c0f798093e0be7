//! What a command needs of its process.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use typeshade::Host;

/// What may turn out to be a regular file.
#[derive(Clone, Copy)]
pub enum Named<'a> {
    /// A path.
    Path(&'a Path),
    /// Standard input.
    Input,
    /// Standard output.
    Output,
}

/// How contents reach a path.
pub enum Route {
    /// Through standard output, which is that file. A shell may have opened it to append to.
    Output,
    /// Straight into this pipe or device.
    InPlace(PathBuf),
    /// Into a new file beside this path, which is no link. It takes the place and the permissions
    /// of any old one once it is whole.
    Replacing(PathBuf),
}

/// The files, the terminal and the clock of a command.
pub trait Shell: Host + Clone + 'static {
    /// The name that the user runs the command by.
    const COMMAND: &'static str;

    /// What tells a regular file from all others, under whatever name.
    type Identity: PartialEq;

    /// Writes to standard output. A reader that has stopped listening is no fault.
    fn print(&self, output: &[u8]) -> Result<()>;

    /// Writes a line to standard error.
    fn tell(&self, line: &str);

    /// Whether standard error shows colours.
    fn has_colour(&self) -> bool;

    /// The identity of a regular file.
    fn identity(&self, file: Named<'_>) -> Option<Self::Identity>;

    /// Whether a path leads to something else than a regular file.
    fn is_special(&self, path: &Path) -> io::Result<bool>;

    /// The path that a symbolic link names, which need not exist.
    fn link_target(&self, link: &Path) -> Option<PathBuf>;

    /// Sends all of a file's contents along a route.
    fn put(&self, route: Route, contents: &[u8]) -> io::Result<()>;

    /// Makes a folder the working one, if it exists.
    fn enter(&self, folder: &Path);

    /// Does nothing for a while.
    fn sleep(&self, time: Duration);

    /// The time since some fixed moment.
    fn clock(&self) -> Duration;
}
