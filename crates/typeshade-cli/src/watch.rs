//! Waits until a compilation would see other files than it did.
//!
//! The system's notices are about one folder as it is now, so they miss a folder that is replaced,
//! one that does not exist yet, a link that is turned, and all of some network drives. Reading the
//! same paths again misses nothing.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use typeshade::{Disk, Host};

/// The least time between two looks at the files.
const INTERVAL: Duration = Duration::from_millis(40);
/// How many times as long as a look takes the pause after it is, so that a large program costs little.
const IDLE_RATIO: u32 = 20;
/// How many looks in a row may find new changes before a build starts anyway.
const PATIENCE: usize = 10;

/// What reading each path gave.
type Readings = HashMap<PathBuf, Result<String, io::ErrorKind>>;

/// The disk, with a memory of all that was asked of it, found or not. Clones share that.
#[derive(Clone)]
pub struct WatchedDisk {
    readings: Arc<Mutex<Readings>>,
    folder: PathBuf,
}

impl Host for WatchedDisk {
    fn read(&self, path: &Path) -> io::Result<String> {
        let text = Disk.read(path);
        let reading = text.as_ref().map(String::clone).map_err(io::Error::kind);
        self.readings().entry(path.to_owned()).or_insert(reading);
        text
    }

    fn current_dir(&self) -> PathBuf {
        Disk.current_dir()
    }
}

impl WatchedDisk {
    pub fn new() -> WatchedDisk {
        WatchedDisk { readings: Arc::default(), folder: Disk.current_dir() }
    }

    fn readings(&self) -> MutexGuard<'_, Readings> {
        self.readings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns once something that was read has changed, and has then been still for a moment.
    pub fn wait_for_change(&self) {
        let mut readings = std::mem::take(&mut *self.readings());
        let mut pause = INTERVAL;
        let mut has_changed = |_| {
            std::thread::sleep(pause);
            let started = Instant::now();
            let changed = self.read_again(&mut readings);
            pause = INTERVAL.max(started.elapsed() * IDLE_RATIO);
            changed
        };
        while !has_changed(0) {}
        _ = (0..PATIENCE).all(has_changed);
    }

    /// Says whether anything differs.
    fn read_again(&self, readings: &mut Readings) -> bool {
        // The working folder may have been replaced too. If it is gone, the old one will do.
        _ = std::env::set_current_dir(&self.folder);
        let mut changed = false;
        for (path, reading) in readings {
            let now = Disk.read(path).map_err(|error| error.kind());
            changed |= std::mem::replace(reading, now) != *reading;
        }
        changed
    }
}
