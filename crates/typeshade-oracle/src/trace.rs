//! The reads and writes of a run, for testing the proof that a loop is parallel (Rule 8.22).

use std::ops::Range;

use rustc_hash::FxHashMap;
use typeshade_ir::GlobalId;

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    /// It reads.
    Read,
    /// It writes.
    Write,
    /// It is one atomic operation.
    Atomic,
}

/// One access to a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    /// The invocation that made it. An iteration's number is its x.
    pub invocation: [u32; 3],
    /// The buffer.
    pub global: GlobalId,
    /// The part of the buffer.
    pub bytes: Range<usize>,
    /// What it does.
    pub kind: AccessKind,
}

/// Two accesses by different invocations that overlap, and are neither both reads nor both atomic.
pub fn conflict(accesses: &[Access]) -> Option<(&Access, &Access)> {
    // Two invocations of each kind are enough for one of them to differ from any other.
    let mut seen: FxHashMap<_, Vec<&Access>> = FxHashMap::default();
    for access in accesses {
        for word in access.bytes.clone().step_by(4) {
            let earlier = seen.entry((access.global, word)).or_default();
            let clashes = |other: &&&Access| {
                other.invocation != access.invocation
                    && (other.kind != access.kind || access.kind == AccessKind::Write)
            };
            if let Some(other) = earlier.iter().find(clashes) {
                return Some((other, access));
            }
            let mut alike = earlier.iter().filter(|other| other.kind == access.kind);
            if alike.clone().count() < 2 && alike.all(|other| other.invocation != access.invocation)
            {
                earlier.push(access);
            }
        }
    }
    None
}
