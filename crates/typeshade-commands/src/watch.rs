//! Waits until a compilation would see other files than it did.
//!
//! The system's notices are about one folder as it is now, so they miss a folder that is replaced,
//! one that does not exist yet, a link that is turned, and all of some network drives. Reading the
//! same paths again misses nothing.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use typeshade::Host;

use crate::shell::Shell;

/// The least time between two looks at the files.
const INTERVAL: Duration = Duration::from_millis(40);
/// How many times as long as a look takes the pause after it is, so that a large program costs little.
const IDLE_RATIO: u32 = 20;
/// How many looks in a row may find new changes before a build starts anyway.
const PATIENCE: usize = 10;

/// What reading each path gave.
type Readings = HashMap<PathBuf, Result<String, io::ErrorKind>>;

/// A shell's files, with a memory of all that was asked of them, found or not. Clones share that.
#[derive(Clone)]
pub struct Watched<S> {
    shell: S,
    readings: Arc<Mutex<Readings>>,
    folder: PathBuf,
}

impl<S: Shell> Host for Watched<S> {
    fn read(&self, path: &Path) -> io::Result<String> {
        let text = self.shell.read(path);
        let reading = text.as_ref().map(String::clone).map_err(io::Error::kind);
        self.readings().entry(path.to_owned()).or_insert(reading);
        text
    }

    fn current_dir(&self) -> PathBuf {
        self.shell.current_dir()
    }
}

impl<S: Shell> Watched<S> {
    pub fn new(shell: S) -> Self {
        Watched { readings: Arc::default(), folder: shell.current_dir(), shell }
    }

    fn readings(&self) -> MutexGuard<'_, Readings> {
        self.readings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns once something that was read has changed, and has then been still for a moment.
    pub fn wait_for_change(&self) {
        let mut readings = std::mem::take(&mut *self.readings());
        let mut pause = INTERVAL;
        let mut has_changed = |_| {
            self.shell.sleep(pause);
            let started = self.shell.clock();
            let changed = self.read_again(&mut readings);
            pause = INTERVAL.max(self.shell.clock().saturating_sub(started) * IDLE_RATIO);
            changed
        };
        while !has_changed(0) {}
        _ = (0..PATIENCE).all(has_changed);
    }

    /// Says whether anything differs.
    fn read_again(&self, readings: &mut Readings) -> bool {
        // The working folder may have been replaced too. If it is gone, the old one will do.
        self.shell.enter(&self.folder);
        let mut changed = false;
        for (path, reading) in readings {
            let now = self.shell.read(path).map_err(|error| error.kind());
            changed |= std::mem::replace(reading, now) != *reading;
        }
        changed
    }
}
