//! Binds a job's memory, cuts its work into pieces, and spreads them over the cores.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_runtime::*;

use crate::bind::{Bound, Lent, Owned};
use crate::compile::{Compiled, FRAME_LIMIT, too_much_memory};
use crate::crew::Crew;
use crate::host::Shared;
use crate::mode::{Mode, REDUCING_SPAN};
use crate::reduce::Partials;
use crate::ssa::{Slot, words_of};
use crate::worker::Worker;

/// From so many invocations on, other threads are woken at once.
const LARGE_JOB: u64 = 1 << 16;
/// A smaller job wakes them only if it is still running after this long.
const PATIENCE: Duration = Duration::from_micros(40);
/// The most positions in one call of the code.
const LONGEST_SPAN: u32 = 4096;

/// The words of a slot that the driver makes for one job: an override, or the sizes of a texture.
type SlotValue = smallvec::SmallVec<[u32; 2]>;

/// A job whose memory is bound.
struct Drive<'a> {
    shared: Shared<'a>,
    bound: Bound<'a>,
    report: Mutex<Report>,
    /// How many frames a thread needs.
    frames: usize,
    threads: u64,
}

/// # Safety
///
/// The job has been validated for the function and the bindings, and the code was compiled for it.
/// If that was to run in order, there is one thread.
pub(crate) unsafe fn run(
    compiled: &Compiled,
    function: &Function,
    mut job: Job<'_>,
    bindings: &mut Bindings<'_>,
    options: &RunOptions,
    threads: usize,
) -> Result<Outcome, RunError> {
    let result = &function.signature.result;
    let mut arguments = Vec::new();
    let mut returned = Vec::new();
    let output = match &mut job {
        Job::Call { args, .. } => {
            arguments = encode::to_words(
                &Value::Composite(args.to_vec()),
                &crate::ssa::arguments_type(&function.signature),
                Rules::Storage,
            );
            returned = vec![0u32; words_of(result) as usize];
            Lent::Write(bytemuck::cast_slice_mut(&mut returned))
        }
        Job::Draw { pixels, .. } => Lent::Write(bytemuck::cast_slice_mut(std::mem::take(pixels))),
        Job::Loop { reductions, .. } => {
            Lent::Own(Owned::Contributions, Partials::output_words(reductions))
        }
        Job::Dispatch { .. } => Lent::Read(&[]),
    };
    let value_of = |slot: &Slot| match slot {
        Slot::Global(global) if matches!(global.kind, GlobalKind::Override(_)) => {
            let bits = validate::override_value(global, bindings).bits();
            SlotValue::from_slice(bytemuck::cast_slice(&[bits]))
        }
        Slot::TextureSizes(id) => {
            let texture =
                validate::position_of(bindings, *id).and_then(|at| bindings[at].1.texture());
            SlotValue::from_slice(&texture.expect("a job has its textures").sizes())
        }
        _ => SlotValue::new(),
    };
    let slot_values: Vec<_> = compiled.slots.iter().map(value_of).collect();
    let mut drive =
        Drive::new(compiled, function, bindings, &arguments, output, &slot_values, options);
    drive.threads = threads as u64;

    let mut has_returned = false;
    let mut values = Vec::new();
    match job {
        Job::Call { .. } => {
            let mut worker = drive.worker();
            // SAFETY: a call has one position. Its arguments and result have their types' sizes.
            compiled.with_stack(|| unsafe { worker.run([0; 6], [0, 1]) });
            has_returned = worker.returned();
            drive.report().merge(worker.finish());
        }
        Job::Loop { count, reductions, .. } => {
            let partials = Partials::new(reductions, count);
            let reduced = (!reductions.is_empty()).then_some(&partials);
            // SAFETY: the positions are the iterations, with a run of the output for each lane.
            unsafe { drive.rows([count, 1, 1], [0; 3], count.into(), reduced) };
            values = partials.finish(reductions);
        }
        Job::Draw { size: [width, height], .. } => {
            let grid = if compiled.mode == Mode::Quads {
                [width.div_ceil(2).saturating_mul(4), height.div_ceil(2), 1]
            } else {
                [width, height, 1]
            };
            // SAFETY: the output has a pixel for each position, but for the helpers in quads, which
            // store nothing.
            unsafe { drive.rows(grid, [width, height, 0], height.into(), None) }
        }
        Job::Dispatch { workgroups, .. } => {
            let (Mode::Rows(size) | Mode::Workgroups(size)) = compiled.mode else {
                unreachable!("the mode is the job's")
            };
            let count = workgroups
                .iter()
                .try_fold(1u64, |count, extent| count.checked_mul((*extent).into()));
            let count = count.filter(|count| *count < 1 << 46).ok_or_else(|| {
                RunError::Unsupported("a dispatch has too many workgroups ever to end".into())
            })?;
            if compiled.mode == Mode::Rows(size) {
                let grid = [0, 1, 2].map(|axis| workgroups[axis] * size[axis]);
                // SAFETY: the positions are the global ids, and there is no output.
                unsafe { drive.rows(grid, workgroups, count, None) }
            } else {
                let invocations = size.iter().product::<u32>();
                if function.signature.effects.flags.contains(Effect::BARRIER) {
                    drive.frames = invocations.div_ceil(compiled.width) as usize;
                }
                if (drive.frames * compiled.frame_bytes) as u64 > FRAME_LIMIT {
                    return Err(too_much_memory(function));
                }
                // SAFETY: the size is the mode's, and the effects of a verified function are true.
                unsafe { drive.workgroups(workgroups, count, invocations) }
            }
        }
    }
    let mut outcome = drive.report().finish(values);
    if drive.shared.is_cancelled() {
        return Err(RunError::Cancelled);
    }
    if has_returned && *result != Type::Void {
        outcome.values.push(encode::read(bytemuck::cast_slice(&returned), result, Rules::Storage));
    }
    Ok(outcome)
}

impl<'a> Drive<'a> {
    fn new(
        compiled: &'a Compiled,
        function: &Function,
        bindings: &'a mut Bindings<'_>,
        arguments: &'a [u32],
        output: Lent<'a>,
        slot_values: &'a [SlotValue],
        options: &'a RunOptions,
    ) -> Self {
        let mut output = Some(output);
        let given = |(slot, value): (&'a Slot, &'a SlotValue)| match slot {
            Slot::Constant(words) => Lent::Read(bytemuck::cast_slice(words)),
            Slot::TextureSizes(_) => Lent::Read(bytemuck::cast_slice(value)),
            Slot::Arguments => Lent::Read(bytemuck::cast_slice(arguments)),
            Slot::Output => output.take().expect("there is one output"),
            Slot::Global(global) => match global.kind {
                GlobalKind::Workgroup { .. } => {
                    let ty = validate::workgroup_type(global, bindings);
                    Lent::Own(Owned::Workgroup, words_of(&ty) as usize)
                }
                GlobalKind::Override(_) => Lent::Read(bytemuck::cast_slice(value)),
                _ => Lent::Read(&[]),
            },
        };
        let mut lent: Vec<_> = compiled.slots.iter().zip(slot_values).map(given).collect();
        // The first binding of a global is the one that was validated, so it comes last.
        for (id, resource) in bindings.iter_mut().rev() {
            let takes_it =
                |slot: &Slot| matches!(slot, Slot::Global(it) if it.id == *id && it.is_resource());
            let Some(at) = compiled.slots.iter().position(takes_it) else { continue };
            match resource {
                Resource::Bytes(bytes) => lent[at] = Lent::Read(bytes),
                Resource::BytesMut(bytes) => lent[at] = Lent::Write(bytes),
                Resource::Texture(texture) => lent[at] = Lent::Read(texture.bytes()),
                Resource::TextureMut(texture) => lent[at] = Lent::Write(texture.bytes_mut()),
                Resource::Sampler(_) | Resource::Override(_) => {}
            }
        }
        let shared = Shared {
            compiled,
            cancel: &options.cancel,
            any_trap: AtomicBool::new(false),
            first_trap: Mutex::new(None),
        };
        let report = Mutex::new(Report::new(function, options));
        Drive { shared, bound: Bound::new(compiled, lent), report, frames: 1, threads: 1 }
    }

    fn worker(&'a self) -> Worker<'a> {
        Worker::new(&self.shared, &self.bound, self.frames, self.report().fork())
    }

    fn report(&self) -> MutexGuard<'_, Report> {
        self.report.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a grid of positions, cutting each row into spans.
    ///
    /// # Safety
    ///
    /// The grid and the extents are those of the job, whose mode is neither a call nor workgroups.
    /// There are partials if the job reduces.
    unsafe fn rows(
        &'a self,
        [across, down, deep]: [u32; 3],
        extents: [u32; 3],
        progress: u64,
        partials: Option<&Partials>,
    ) {
        let compiled = self.shared.compiled;
        let positions = u64::from(across) * u64::from(down) * u64::from(deep);
        let (least, most) = if partials.is_some() {
            (tree::BLOCK as u32, REDUCING_SPAN)
        } else {
            (compiled.width, LONGEST_SPAN)
        };
        let span = ((positions / 64).clamp(1, most.into()) as u32).next_multiple_of(least);
        let spans = u64::from(across.div_ceil(span));
        let rows_each = if compiled.mode == Mode::Quads { 2 } else { 1 };
        self.spread(
            spans * u64::from(down) * u64::from(deep),
            positions,
            progress,
            |worker, piece| {
                let row = piece / spans;
                let first = (piece % spans) as u32 * span;
                let y = (row % u64::from(down)) as u32 * rows_each;
                let z = (row / u64::from(down)) as u32;
                let place = [first, y, z, extents[0], extents[1], extents[2]];
                let end = across.min(first.saturating_add(span));
                if self.is_needless(first, place) {
                    return false;
                }
                // SAFETY: the span lies in the grid, and its length is a multiple of the width. With
                // reductions it is no longer than the output has room for.
                unsafe { worker.run(place, [first, end]) };
                if let Some(partials) = partials {
                    worker
                        .with_own(Owned::Contributions, |run| partials.fold_span(run, first..end));
                }
                true
            },
        )
    }

    /// # Safety
    ///
    /// As for [`Worker::run_workgroup`].
    unsafe fn workgroups(&'a self, [across, down, deep]: [u32; 3], count: u64, invocations: u32) {
        self.spread(count, count * u64::from(invocations), count, |worker, piece| {
            let x = (piece % u64::from(across)) as u32;
            let row = piece / u64::from(across);
            let place = [
                x,
                (row % u64::from(down)) as u32,
                (row / u64::from(down)) as u32,
                across,
                down,
                deep,
            ];
            let needed = !self.is_needless(0, place);
            if needed {
                // SAFETY: the caller promises it.
                unsafe { worker.run_workgroup(place, invocations, self.frames) };
            }
            needed
        })
    }

    /// Whether the work from a position on can no longer be seen.
    fn is_needless(&self, first: u32, place: [u32; 6]) -> bool {
        let turn = || Turn::of(self.shared.compiled.id_at(first, 0, place));
        self.shared.is_cancelled() || self.shared.first_trap().is_some_and(|trap| trap < turn())
    }

    /// Runs numbered pieces, which start in the order of their turns, until one says to stop.
    fn spread(
        &'a self,
        pieces: u64,
        invocations: u64,
        progress: u64,
        run: impl Fn(&mut Worker<'a>, u64) -> bool + Sync,
    ) {
        let next = AtomicU64::new(0);
        let threads = if pieces > 1 { self.threads } else { 1 };
        let claim = (pieces / (32 * threads)).clamp(1, 1 << 16);
        let done_before =
            |piece: u64| (u128::from(piece) * u128::from(progress) / u128::from(pieces)) as u64;
        let work = |between: &mut dyn FnMut()| {
            if next.load(Ordering::Relaxed) >= pieces {
                return;
            }
            let mut worker = self.worker();
            self.shared.compiled.with_stack(|| {
                while let start = next.fetch_add(claim, Ordering::Relaxed)
                    && start < pieces
                {
                    between();
                    let end = pieces.min(start + claim);
                    if !(start..end).all(|piece| run(&mut worker, piece)) {
                        break;
                    }
                    self.shared
                        .cancel
                        .progress()
                        .fetch_add(done_before(end) - done_before(start), Ordering::Relaxed);
                }
            });
            let own = worker.finish();
            self.report().merge(own);
        };
        if threads == 1 {
            work(&mut || {});
        } else {
            let started = Instant::now();
            let mut alone = true;
            Crew::with(&|| work(&mut || {}), |crew| {
                work(&mut || {
                    if alone && (invocations >= LARGE_JOB || started.elapsed() > PATIENCE) {
                        alone = false;
                        crew.call_in(threads.min(pieces) - 1);
                    }
                });
            });
        }
    }
}
