//! One thread's memory for a job, and its calls of the generated code.

use std::sync::atomic::{AtomicU32, Ordering};

use typeshade_runtime::{Report, Trap, Turn};

use crate::compile::{Code, Compiled};
use crate::host::{Buffer, Context, Host, Shared, each_lane};
use crate::ssa::{Site, SlotId};

/// Memory that is aligned for any vector.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line([u32; 16]);

/// Zeroed lines with room for some words.
pub(crate) fn lines(words: usize) -> Vec<Line> {
    bytemuck::zeroed_vec(words.div_ceil(16))
}

/// The stack that the host's own code may need below generated code.
const HOST_STACK: usize = 256 * 1024;

impl Compiled {
    /// Runs something with enough stack to call the code.
    pub(crate) fn with_stack<R>(&self, run: impl FnOnce() -> R) -> R {
        stacker::maybe_grow(self.stack_bytes + HOST_STACK, self.stack_bytes + 4 * HOST_STACK, run)
    }
}

/// A buffer of which each thread has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owned {
    /// It is zeroed for each workgroup.
    Workgroup,
    /// It is added to the host's at the end.
    Tally,
    /// The contributions of a span to its reductions.
    Contributions,
}

pub(crate) struct Worker<'a> {
    pub(crate) host: Host<'a>,
    context: Context,
    buffers: Vec<Buffer>,
    /// The slot, purpose and memory of the thread's own buffers, and the buffer that each replaces.
    own: Vec<(SlotId, Owned, Vec<Line>, Buffer)>,
    /// One for each batch that is in progress at once.
    frames: Vec<Line>,
    backoff: Backoff,
}

/// Keeps a job out of its hopeful code for longer and longer while that keeps giving up.
#[derive(Default)]
struct Backoff {
    /// The batches that have run well since the last one was given up.
    streak: u32,
    penalty: u32,
    /// The batches that are still to run in the thorough code.
    owed: u32,
}

impl Backoff {
    fn give_up(&mut self) {
        self.penalty = if self.streak < 8 { (2 * self.penalty).clamp(1, 1 << 12) } else { 1 };
        (self.owed, self.streak) = (self.penalty, 0);
    }
}

impl<'a> Worker<'a> {
    pub(crate) fn new(
        shared: &'a Shared<'a>,
        buffers: &[Buffer],
        owned: &[(SlotId, Owned)],
        frames: usize,
        event_limit: usize,
    ) -> Self {
        let mut buffers = buffers.to_vec();
        let mut make_own = |&(slot, purpose): &(SlotId, Owned)| {
            let replaced = buffers[slot as usize];
            let mut memory = lines(replaced.words as usize);
            buffers[slot as usize].start = memory.as_mut_ptr().cast();
            (slot, purpose, memory, replaced)
        };
        let own = owned.iter().map(&mut make_own).collect();
        Worker {
            host: Host {
                shared,
                report: Report::new(event_limit),
                frame: std::ptr::null_mut(),
                own_trap: None,
            },
            context: Context::new(buffers.as_ptr()),
            buffers,
            own,
            backoff: Backoff::default(),
            frames: lines(frames * shared.compiled.frame_bytes / 4),
        }
    }

    /// The thread's own buffers with a purpose.
    pub(crate) fn own(&mut self, wanted: Owned) -> impl Iterator<Item = &mut [u32]> {
        let own = self
            .own
            .iter()
            .filter(move |own| own.1 == wanted)
            .map(|own| self.buffers[own.0 as usize]);
        // SAFETY: each is memory that this worker owns, and no code runs while it is borrowed.
        own.map(|buffer| unsafe {
            std::slice::from_raw_parts_mut(buffer.start, buffer.words as usize)
        })
    }

    /// Runs the positions from `first` to `end`.
    pub(crate) fn run(&mut self, place: [u32; 6], [mut first, end]: [u32; 2]) {
        let Compiled { code, hopeful, width, .. } = *self.host.shared.compiled;
        while first < end {
            let whole = (end - first) / width;
            match hopeful {
                Some(hopeful) if whole > 0 && self.backoff.owed == 0 => {
                    let gave_up =
                        self.enter(hopeful, place, [first, first + whole * width], 0) != 0;
                    self.backoff.streak =
                        self.backoff.streak.saturating_add((self.context.first - first) / width);
                    first = self.context.first;
                    if gave_up {
                        self.backoff.give_up();
                    }
                }
                _ => {
                    let batches = self.backoff.owed.min(whole);
                    let stop = if batches == 0 { end } else { first + batches * width };
                    self.enter(code, place, [first, stop], 0);
                    (first, self.backoff.owed) = (stop, self.backoff.owed - batches);
                }
            }
            // The host cuts the span short when the rest of it is needless.
            if self.context.end == 0 {
                return;
            }
        }
    }

    /// Calls some code for the positions from `first` to `end`, in one of the frames.
    fn enter(&mut self, code: Code, place: [u32; 6], [first, end]: [u32; 2], frame: usize) -> u32 {
        let compiled = self.host.shared.compiled;
        let start = frame * compiled.frame_bytes / size_of::<Line>();
        self.host.frame = self.frames[start..].as_mut_ptr().cast();
        (self.context.place, self.context.first, self.context.end) = (place, first, end);
        let frame = self.host.frame;
        self.context.host = (&raw mut self.host).cast();
        // SAFETY: the context has a buffer of a validated size for each slot, the frame is as large
        // as the code needs, and the code checks its indices.
        unsafe { code(&raw mut self.context, frame) }
    }

    /// Whether the latest call came to its end.
    pub(crate) fn returned(&self) -> bool {
        self.context.mask != 0
    }

    /// Runs a workgroup, phase by phase.
    pub(crate) fn run_workgroup(&mut self, place: [u32; 6], invocations: u32, frames: usize) {
        self.own(Owned::Workgroup).for_each(|memory| memory.fill(0));
        self.host.own_trap = None;
        let (shared, width) = (self.host.shared, self.host.shared.compiled.width);
        loop {
            // The barrier of the first batch to wait, and that batch's first lane there.
            let (mut waiting, mut together) = (None, true);
            for (batch, first) in (0..invocations).step_by(width as usize).enumerate() {
                let present = width.min(invocations - first);
                let status = self.enter(
                    shared.compiled.code,
                    place,
                    [first, first + present],
                    batch.min(frames - 1),
                );
                if self.host.own_trap.is_some() {
                    return self.frames.fill(Line::default());
                }
                if status != 0 && waiting.is_none() {
                    together = batch == 0;
                    waiting = each_lane(self.context.mask)
                        .next()
                        .map(|lane| (status, first, lane as u32));
                }
                together &= waiting.is_none_or(|(barrier, ..)| {
                    barrier == status && self.context.mask == (1 << present) - 1
                });
            }
            let Some((barrier, first, lane)) = waiting else { return };
            let needless = shared.is_cancelled()
                || shared
                    .first_trap()
                    .is_some_and(|trap| trap < Turn::of(shared.compiled.id_at(0, 0, place)));
            if let (false, false, Site::Barrier(location)) =
                (together, needless, &shared.compiled.sites[barrier as usize])
            {
                let id = shared.compiled.id_at(first, lane, place);
                self.host.trap(Turn::of(id), Trap::diverging_barrier(id, location.clone()));
            }
            if needless || !together {
                return self.frames.fill(Line::default());
            }
        }
    }

    /// Adds the thread's tallies to the host's buffers, and gives its report.
    pub(crate) fn finish(self) -> Report {
        for (_, _, memory, buffer) in self.own.iter().filter(|own| own.1 == Owned::Tally) {
            let counts: &[u32] = &bytemuck::cast_slice(memory)[..buffer.words as usize];
            for (at, count) in counts.iter().enumerate().filter(|(_, count)| **count != 0) {
                // SAFETY: the word lies in a buffer that the host lent mutably, and is aligned.
                unsafe { AtomicU32::from_ptr(buffer.start.add(at)) }
                    .fetch_add(*count, Ordering::Relaxed);
            }
        }
        self.host.report
    }
}
