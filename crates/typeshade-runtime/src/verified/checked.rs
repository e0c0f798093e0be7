//! The outcome of one check.

/// What is wrong with a part of a module.
pub(super) type Checked = Result<(), String>;

pub(super) fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(fault()) }
}
