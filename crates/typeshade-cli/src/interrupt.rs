//! Ctrl-C stops a run, and what it has recorded is printed before the command ends.

use std::sync::atomic::{AtomicBool, Ordering};
use std::{process, thread};

use typeshade::runtime::Cancel;

/// What a shell reports of a command that Ctrl-C has ended.
pub const STATUS: i32 = 130;

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// Whether Ctrl-C has been pressed.
pub fn has_come() -> bool {
    HAS_COME.load(Ordering::SeqCst)
}

/// From now on Ctrl-C cancels the run, and starts `wind_down` on a thread of its own. A second one
/// ends the command at once.
pub fn cancel_on_ctrl_c(cancel: Cancel, wind_down: impl FnOnce() + Send + 'static) {
    let mut wind_down = Some(wind_down);
    let handle = move || {
        let Some(wind_down) = wind_down.take() else { process::exit(STATUS) };
        HAS_COME.store(true, Ordering::SeqCst);
        cancel.cancel();
        thread::spawn(wind_down);
    };
    // Without a handler, Ctrl-C still ends the command.
    _ = ctrlc::set_handler(handle);
}
