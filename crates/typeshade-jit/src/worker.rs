//! One thread's memory for a job, and its calls of the generated code.

use smallvec::SmallVec;
use typeshade_runtime::draw::{Fragments, TILE_PIXELS};
use typeshade_runtime::{Report, Trap, Turn};

use crate::bind::{Bound, Owned};
use crate::buffer::Buffer;
use crate::compile::Compiled;
use crate::context::{Code, Context};
use crate::fast::{Fast, Trouble};
use crate::host::{Host, Shared, each_lane};
use crate::mode::Mode;
use crate::ssa::{Site, Slot, SlotId};

/// Memory that is aligned for any vector.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line([u32; Line::WORDS]);

impl Line {
    pub(crate) const WORDS: usize = 16;
}

/// Zeroed lines with room for some words.
pub(crate) fn lines(words: usize) -> Vec<Line> {
    bytemuck::zeroed_vec(words.div_ceil(Line::WORDS))
}

/// The stack that the host's own code may need below generated code.
const HOST_STACK: usize = 256 * 1024;

impl Compiled {
    /// Runs something with enough stack to call the code.
    pub(crate) fn with_stack<R>(&self, fast: Option<&Fast>, run: impl FnOnce() -> R) -> R {
        if cfg!(target_arch = "wasm32") {
            // The code is lent its stack, through the context.
            return run();
        }
        let bytes = self.stack_with(fast);
        stacker::maybe_grow(bytes + HOST_STACK, bytes + 4 * HOST_STACK, run)
    }
}

pub(crate) struct Worker<'a> {
    pub(crate) host: Host<'a>,
    context: Context,
    bound: &'a Bound<'a>,
    /// Those of `bound`, with the thread's own in their places.
    buffers: SmallVec<[Buffer; 8]>,
    /// The slot, purpose and memory of the thread's own buffers.
    own: Vec<(SlotId, Owned, Vec<Line>)>,
    /// One for each batch that is in progress at once.
    frames: Vec<Line>,
    #[cfg(target_arch = "wasm32")]
    stack: Vec<Line>,
    backoff: Backoff,
    /// The fragments of tiles that it has run lately.
    pub(crate) shaded: u64,
}

/// Keeps a job out of its hopeful code for longer and longer while that keeps giving up.
#[derive(Default)]
struct Backoff {
    penalty: u32,
    /// The batches that are still to run in the thorough code.
    owed: u32,
}

impl Backoff {
    fn give_up(&mut self, has_advanced: bool) {
        self.penalty = if has_advanced { 1 } else { (2 * self.penalty).clamp(1, 1 << 12) };
        self.owed = self.penalty;
    }
}

impl<'a> Worker<'a> {
    pub(crate) fn new(
        shared: &'a Shared<'a>,
        bound: &'a Bound<'a>,
        frames: usize,
        report: Report,
    ) -> Self {
        assert!(std::ptr::eq(shared.compiled, bound.compiled()));
        let mut buffers = SmallVec::<[_; 8]>::from_slice(bound.buffers());
        let mut make_own = |&(slot, purpose): &(SlotId, Owned)| {
            let mut memory = lines(buffers[slot as usize].words as usize);
            buffers[slot as usize].start = memory.as_mut_ptr().cast();
            (slot, purpose, memory)
        };
        let own = bound.owned().iter().map(&mut make_own).collect();
        Worker {
            host: Host {
                shared,
                report,
                frame: std::ptr::null_mut(),
                own_trap: None,
                listed: Vec::new(),
            },
            context: Context::new(std::ptr::null()),
            bound,
            buffers,
            own,
            backoff: Backoff::default(),
            shaded: 0,
            #[cfg(target_arch = "wasm32")]
            stack: lines(shared.compiled.stack_bytes / 4),
            frames: lines(frames * shared.compiled.frame_bytes / 4),
        }
    }

    /// Visits the thread's own buffers with a purpose.
    pub(crate) fn with_own(&mut self, wanted: Owned, mut visit: impl FnMut(&mut [Line])) {
        for (slot, _, memory) in self.own.iter_mut().filter(|own| own.1 == wanted) {
            visit(memory);
            // The borrow has outdated the address.
            self.buffers[*slot as usize].start = memory.as_mut_ptr().cast();
        }
    }

    /// Runs the positions from the start of a place to `end`, in its row and those before
    /// `rows_end`.
    ///
    /// # Safety
    ///
    /// As for [`Worker::enter`], and the mode is not that of workgroups. The fast code is for the
    /// job, and for the facts of its bindings.
    pub(crate) unsafe fn run(
        &mut self,
        fast: Option<&Fast>,
        mut place: [u32; 6],
        end: u32,
        rows_end: u32,
    ) -> Trouble {
        let Compiled { code, width, private_words, ref mode, .. } = *self.host.shared.compiled;
        let frame_words =
            fast.map_or(0, |fast| private_words as usize * fast.recipe.width as usize);
        if self.frames.len() * Line::WORDS < frame_words {
            self.frames = lines(frame_words);
        }
        #[cfg(target_arch = "wasm32")]
        if let words = self.host.shared.compiled.stack_with(fast) / 4
            && self.stack.len() * Line::WORDS < words
        {
            self.stack = lines(words);
        }
        let backup = fast.and_then(|fast| fast.backup.as_deref());
        let (mut first, mut trouble) = (place[0], Trouble::default());
        while place[1] < rows_end {
            let whole = (end - first) / width;
            match fast {
                Some(fast) if end - first >= fast.recipe.width && self.backoff.owed == 0 => {
                    self.context.rows_end = rows_end;
                    // SAFETY: the caller's positions start with a whole batch, and the frame has room for it.
                    if unsafe { self.enter(fast.code, fast.recipe.width, place, [first, end], 0) }
                        != 0
                    {
                        self.backoff.give_up(
                            (self.context.place[1], self.context.first) > (place[1], first),
                        );
                        trouble.gives_up = true;
                    }
                    fast.settle_stores();
                    (place[1], first) = (self.context.place[1], self.context.first);
                }
                _ => {
                    let batches =
                        if self.backoff.owed == 0 { whole } else { whole.min(self.backoff.owed) };
                    let (code, stop) = match backup {
                        Some(backup) if batches > 0 => (backup.code, first + batches * width),
                        _ if batches < whole => (code, first + batches * width),
                        _ => (code, end),
                    };
                    self.context.rows_end = 0;
                    // SAFETY: these are some of the caller's positions. A backup is as wide as the
                    // thorough code, gets only whole batches, and gives none up.
                    unsafe { self.enter(code, width, place, [first, stop], 0) };
                    first = stop;
                    self.backoff.owed = self.backoff.owed.saturating_sub(batches.max(1));
                    trouble.leaves_work |= batches > 0 && fast.is_some();
                }
            }
            // The host cuts the span short when the rest of it is needless.
            if self.context.end == 0 {
                break;
            }
            if first >= end {
                (place[1], first) = (place[1].saturating_add(mode.rows_at_once()), place[0]);
            }
        }
        trouble
    }

    /// Shades some fragments of a tile.
    ///
    /// # Safety
    ///
    /// The fast code is for the job, and for the facts of its bindings.
    pub(crate) unsafe fn shade(
        &mut self,
        fast: Option<&Fast>,
        fragments: Fragments<'_>,
    ) -> Trouble {
        let Fragments { corner: [left, top], count, input, pixels } = fragments;
        let compiled = self.host.shared.compiled;
        let Mode::Draw(shading) = &compiled.mode else { unreachable!("only a draw has tiles") };
        let fits = input.len() == shading.input_words() && pixels.len() == shading.tile_words();
        assert!(fits && shading.is_tiled && count as usize <= 4 * TILE_PIXELS);
        self.shaded += u64::from(count);
        self.host.listed.clear();
        self.host.listed.extend_from_slice(&input[..count as usize]);
        for (slot, buffer) in compiled.slots.iter().zip(&mut self.buffers) {
            match slot {
                Slot::Arguments => *buffer = Buffer::new(input.as_ptr().cast_mut(), input.len()),
                Slot::Output => *buffer = Buffer::new(pixels.as_mut_ptr(), pixels.len()),
                _ => {}
            }
        }
        // SAFETY: the positions are in the list, and both slots hold all that the shading asks for.
        // Code never stores to its arguments, and nothing else runs it before they are lent again.
        unsafe { self.run(fast, [0, top, 0, left, 0, 0], count, top + 1) }
    }

    /// Calls some of the job's code for the positions from `first` to `end`, in one of the frames.
    ///
    /// # Safety
    ///
    /// The place and the positions are what [`crate::mode::Mode`] says, for the job that the
    /// arguments and the output were bound for. `first` is less than `end`, and the
    /// code is of this width. The frame is zeroed, or was last used by a batch that ended or by this very one.
    unsafe fn enter(
        &mut self,
        code: Code,
        width: u32,
        place: [u32; 6],
        [first, end]: [u32; 2],
        frame: usize,
    ) -> u32 {
        let size = self.host.shared.compiled.frame_bytes / size_of::<Line>();
        let frame = self.frames[frame * size..].as_mut_ptr().cast();
        self.host.frame = frame;
        self.context.width = width;
        self.context.place = place;
        self.context.first = first;
        self.context.end = end;
        self.context.buffers = self.buffers.as_ptr();
        #[cfg(target_arch = "wasm32")]
        (self.context.stack = self.stack.as_mut_ptr().cast());
        self.host.reach(&self.context);
        self.context.host = (&raw mut self.host).cast();
        // SAFETY: `Bound` vouches for the buffers, the caller for the positions, and the crate's
        // documentation for the code. The frame and the stack are as large as the code needs.
        unsafe { code(&raw mut self.context, frame) }
    }

    /// Whether the latest call came to its end.
    pub(crate) fn returned(&self) -> bool {
        self.context.mask != 0
    }

    /// Runs a workgroup, phase by phase.
    ///
    /// # Safety
    ///
    /// The code is for workgroups of so many invocations. If it has a barrier, there is a frame for
    /// each batch.
    pub(crate) unsafe fn run_workgroup(
        &mut self,
        place: [u32; 6],
        invocations: u32,
        frames: usize,
    ) {
        self.with_own(Owned::Workgroup, |memory| memory.fill(Line::default()));
        self.host.own_trap = None;
        let shared = self.host.shared;
        let width = self.host.shared.compiled.width;
        loop {
            // The barrier of the first batch to wait, and that batch's first lane there.
            let mut waiting = None;
            let mut together = true;
            for (batch, first) in (0..invocations).step_by(width as usize).enumerate() {
                let present = width.min(invocations - first);
                let span = [first, first + present];
                // SAFETY: these are local indices. Whenever batches are left waiting, all frames
                // are zeroed below.
                let status = unsafe {
                    self.enter(shared.compiled.code, width, place, span, batch.min(frames - 1))
                };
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
                    barrier == status && self.context.mask == u64::MAX >> (64 - present)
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
        for (slot, _, counts) in self.own.iter().filter(|own| own.1 == Owned::Tally) {
            self.bound.add_tally(*slot, bytemuck::cast_slice(counts));
        }
        self.host.report
    }
}
