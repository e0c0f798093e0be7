//! What a user sees and can do while a run lasts: its events, its progress, and Ctrl-C.

use std::io::{self, IsTerminal};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use typeshade::runtime::{Cancel, Runtime, Tier};

use crate::common::Format;
use crate::interrupt;
use crate::report::Reporter;

/// How long a run takes before its progress is shown.
const PATIENCE: Duration = Duration::from_millis(500);
/// How often that is drawn, and how long an event may wait to be printed with others.
const TICK: Duration = Duration::from_millis(50);

/// What becomes of a run whose standard output nobody reads any more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unheard {
    Stops,
    /// It has a file to write.
    GoesOn,
}

pub struct Live {
    /// It prints its events, and Ctrl-C cancels its calls.
    pub runtime: Runtime,
    pub reporter: Reporter,
    cancel: Cancel,
}

impl Live {
    pub fn new(tier: Tier, format: Format, unheard: Unheard) -> Live {
        let reporter = Reporter::new(format);
        let cancel = Cancel::default();
        let watcher = reporter.clone();
        interrupt::cancel_on_ctrl_c(cancel.clone(), move || watcher.exit_when_quiet());
        let printer = reporter.clone();
        let stop = cancel.clone();
        let runtime = Runtime::new(tier).with_cancel(cancel.clone());
        let runtime = runtime.with_tiered_sink(move |logged_on, event| {
            printer.event(if tier == Tier::Auto { logged_on } else { tier }, event);
            if unheard == Unheard::Stops && !printer.is_heard() {
                stop.cancel();
            }
        });
        Live { runtime, reporter, cancel }
    }

    /// Says how much is done, which a GPU does not.
    pub fn set_progress(&self, done: u64) {
        self.cancel.progress().store(done, Ordering::Relaxed);
    }

    /// Does the work. Meanwhile it prints the events, and on a terminal shows how much is done.
    pub fn attend<T>(&self, name: &str, total: Option<u64>, work: impl FnOnce() -> T) -> T {
        let done = || self.cancel.progress().load(Ordering::Relaxed);
        let done_before = done();
        let started = Instant::now();
        let (working, finished) = mpsc::channel::<()>();
        let show = move || {
            let mut bar = None;
            while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                // Events on the same terminal show progress enough, and would tear the bar.
                let has_company = self.reporter.events() > 0 && io::stdout().is_terminal();
                if has_company || !io::stderr().is_terminal() {
                    bar.take().inspect(ProgressBar::finish_and_clear);
                } else if started.elapsed() > PATIENCE {
                    let new = || ProgressBar::new(total.unwrap_or(0)).with_elapsed(PATIENCE);
                    let bar = bar.get_or_insert_with(|| new().with_message(name.to_owned()));
                    draw(bar, total.is_some(), done() - done_before);
                }
                self.reporter.flush();
            }
            bar.inspect(ProgressBar::finish_and_clear);
        };
        let result = thread::scope(|scope| {
            scope.spawn(show);
            let _working = working;
            work()
        });
        self.reporter.flush();
        result
    }
}

fn draw(bar: &ProgressBar, has_total: bool, done: u64) {
    let template = match (has_total, done) {
        (_, 0) => "{spinner} {msg} {elapsed}",
        (true, _) => "{spinner} {msg} {elapsed} [{bar:30}] {percent}%",
        (false, _) => "{spinner} {msg} {elapsed}, {human_pos} iterations",
    };
    bar.set_style(
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
    );
    bar.set_position(done);
    bar.tick();
}
