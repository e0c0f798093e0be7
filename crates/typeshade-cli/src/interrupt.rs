//! Ctrl-C stops a run, and what it has recorded is printed before the command ends.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{process, thread};

use typeshade::runtime::Cancel;

use crate::report::Reporter;

/// What a shell reports of a command that Ctrl-C has ended.
pub const STATUS: i32 = 130;
/// How long a cancelled run may print nothing. A driver or a code generator cannot be interrupted.
const GRACE: Duration = Duration::from_secs(2);

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// Whether Ctrl-C has been pressed.
pub fn has_come() -> bool {
    HAS_COME.load(Ordering::SeqCst)
}

/// From now on Ctrl-C cancels the run. A second one ends the command at once.
pub fn cancel_on_ctrl_c(cancel: Cancel, reporter: Reporter) {
    let handle = move || {
        if HAS_COME.swap(true, Ordering::SeqCst) {
            process::exit(STATUS);
        }
        cancel.cancel();
        let reporter = reporter.clone();
        thread::spawn(move || {
            let mut printed = None;
            while printed != Some(reporter.events()) {
                printed = Some(reporter.events());
                thread::sleep(GRACE);
            }
            reporter.exit_interrupted()
        });
    };
    // Without a handler, Ctrl-C still ends the command.
    _ = ctrlc::set_handler(handle);
}
