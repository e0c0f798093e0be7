//! Views of the database that other threads can read.

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::FxHashMap;
use salsa::{CancellationToken, Database as _};

use super::site::{Site, site};
use super::tables::{Tables, tables};
use crate::database::Database;
use crate::loader::normalised;
use crate::syntax::File;

/// A snapshot was cancelled, or the files have moved on. Take a new one and ask again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl std::fmt::Display for Cancelled {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the snapshot was cancelled")
    }
}

impl std::error::Error for Cancelled {}

struct View {
    /// Salsa lets nothing change while a second handle lives, so cancelling takes this one away.
    db: Mutex<Option<Database>>,
    token: CancellationToken,
    /// Salsa forgets a cancelled token once a query has ended.
    is_cancelled: AtomicBool,
    /// The stack that salsa may need to revalidate the longest chain of calls.
    stack: usize,
    root: File,
    files: FxHashMap<PathBuf, File>,
}

/// A program as it was at one moment, which any thread can question.
///
/// Whatever changes its compiler's state cancels it, and waits at most for the function being typed.
/// Clones are one snapshot, and take turns.
#[derive(Clone)]
pub struct Snapshot(Arc<View>);

impl Snapshot {
    fn db(&self) -> MutexGuard<'_, Option<Database>> {
        self.0.db.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The tables of a file; `None` if it is not in the program.
    pub fn tables(&self, path: impl AsRef<Path>) -> Result<Option<Arc<Tables>>, Cancelled> {
        self.ask(path.as_ref(), |db, file| Some(tables(db, file, self.0.root).clone()))
    }

    /// What can stand in place of the name that touches a byte; `None` if that is not known.
    pub fn site(&self, path: impl AsRef<Path>, offset: u32) -> Result<Option<Site>, Cancelled> {
        self.ask(path.as_ref(), |db, file| site(db, file, self.0.root, offset))
    }

    fn ask<T>(
        &self,
        path: &Path,
        question: impl FnOnce(&Database, File) -> Option<T>,
    ) -> Result<Option<T>, Cancelled> {
        let held = self.db();
        let db = held
            .as_ref()
            .filter(|_| !self.0.is_cancelled.load(Ordering::SeqCst))
            .ok_or(Cancelled)?;
        let file = self.0.files.get(&normalised(path));
        let ask = || file.and_then(|file| question(db, *file));
        let caught = || salsa::Cancelled::catch(AssertUnwindSafe(ask));
        stacker::maybe_grow(self.0.stack, 2 * self.0.stack, caught).map_err(|_| Cancelled)
    }

    /// Stops the query that is running, and refuses all later ones.
    pub fn cancel(&self) {
        self.ask_to_stop();
        *self.db() = None;
    }

    fn ask_to_stop(&self) {
        self.0.is_cancelled.store(true, Ordering::SeqCst);
        self.0.token.cancel();
    }
}

/// The snapshots that a workspace has given out.
#[derive(Default)]
pub struct Snapshots(Vec<Weak<View>>);

impl Snapshots {
    /// A snapshot of the program whose files are given, the root first.
    pub fn take(&mut self, db: &Database, files: &[File], stack: usize) -> Snapshot {
        let by_path = files.iter().map(|file| (PathBuf::from(&**file.path(db)), *file));
        let db = db.clone();
        let token = db.cancellation_token();
        let files_by_path = by_path.collect();
        let view = View {
            db: Mutex::new(Some(db)),
            token,
            is_cancelled: AtomicBool::new(false),
            stack,
            root: files[0],
            files: files_by_path,
        };
        let view = Arc::new(view);
        self.0.retain(|view| view.strong_count() > 0);
        self.0.push(Arc::downgrade(&view));
        Snapshot(view)
    }

    pub fn cancel_all(&mut self) {
        // One may be waiting for another's query, so all are asked before any is awaited.
        let live: Vec<_> =
            self.0.drain(..).filter_map(|view| view.upgrade().map(Snapshot)).collect();
        live.iter().for_each(Snapshot::ask_to_stop);
        live.iter().for_each(Snapshot::cancel);
    }
}
