//! Binds a job's memory, cuts its work into pieces, and spreads them over the cores.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_runtime::*;

use crate::compile::{Compiled, FRAME_LIMIT, too_much_memory};
use crate::crew::Crew;
use crate::host::{Buffer, Handle, Shared};
use crate::mode::{Mode, REDUCING_SPAN};
use crate::reduce::Partials;
use crate::ssa::{Slot, SlotId, words_of};
use crate::worker::{Owned, Worker};

/// From so many invocations on, other threads are woken at once.
const LARGE_JOB: u64 = 1 << 16;
/// A smaller job wakes them only if it is still running after this long.
const PATIENCE: Duration = Duration::from_micros(40);
/// The most positions in one call of the code.
const LONGEST_SPAN: u32 = 4096;

/// A job whose memory is bound.
struct Drive<'a> {
    shared: Shared<'a>,
    buffers: Vec<Buffer>,
    owned: Vec<(SlotId, Owned)>,
    options: &'a RunOptions,
    /// How many frames a thread needs.
    frames: usize,
}

pub(crate) fn run(
    compiled: &Compiled,
    function: &Function,
    job: Job<'_>,
    bindings: &mut Bindings<'_>,
    options: &RunOptions,
) -> Result<Outcome, RunError> {
    let result = &function.signature.result;
    let (mut arguments, mut returned) = (Vec::new(), Vec::new());
    let mut job = job;
    let output = match &mut job {
        Job::Call { args, .. } => {
            arguments = encode::to_words(
                &Value::Composite(args.to_vec()),
                &crate::arguments_type(&function.signature),
                Rules::Storage,
            );
            returned = vec![0u32; words_of(result) as usize];
            Buffer::new(returned.as_mut_ptr().cast(), 4 * returned.len(), result)
        }
        Job::Draw { pixels, .. } => {
            Buffer::new(pixels.as_mut_ptr().cast(), size_of_val(*pixels), &Type::Void)
        }
        Job::Loop { reductions, .. } => {
            Buffer { words: Partials::output_words(reductions), ..Buffer::NONE }
        }
        Job::Dispatch { .. } => Buffer::NONE,
    };
    let override_words = |slot: &Slot| match slot {
        Slot::Global(global) if matches!(global.kind, GlobalKind::Override(_)) => {
            validate::override_value(global, bindings).bits()
        }
        _ => 0,
    };
    let overrides: Vec<u64> = compiled.slots.iter().map(override_words).collect();
    let mut drive = Drive::new(
        compiled,
        bindings,
        [Buffer::new(arguments.as_ptr().cast(), 4 * arguments.len(), &Type::Void), output],
        &overrides,
        options,
    );

    let mut values = Vec::new();
    let report = match job {
        Job::Call { .. } => {
            let mut worker = drive.worker();
            compiled.with_stack(|| worker.run([0; 6], [0, 1]));
            if worker.returned() && *result != Type::Void {
                values.push(encode::read(bytemuck::cast_slice(&returned), result, Rules::Storage));
            }
            worker.finish()
        }
        Job::Loop { count, reductions, .. } => {
            let partials = Partials::new(reductions, count);
            let report = drive.rows(
                [count, 1, 1],
                [0; 3],
                count.into(),
                (!reductions.is_empty()).then_some(&partials),
            );
            values = partials.finish(reductions);
            report
        }
        Job::Draw { size: [width, height], .. } => {
            let grid = if compiled.mode == Mode::Quads {
                [width.div_ceil(2).saturating_mul(4), height.div_ceil(2), 1]
            } else {
                [width, height, 1]
            };
            drive.rows(grid, [width, height, 0], height.into(), None)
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
                drive.rows(
                    [0, 1, 2].map(|axis| workgroups[axis] * size[axis]),
                    workgroups,
                    count,
                    None,
                )
            } else {
                let invocations = size.iter().product::<u32>();
                if function.signature.effects.flags.contains(Effect::BARRIER) {
                    drive.frames = invocations.div_ceil(compiled.width) as usize;
                }
                if (drive.frames * compiled.frame_bytes) as u64 > FRAME_LIMIT {
                    return Err(too_much_memory(function));
                }
                drive.workgroups(workgroups, count, invocations)
            }
        }
    };
    if drive.shared.is_cancelled() { Err(RunError::Cancelled) } else { Ok(report.finish(values)) }
}

impl<'a> Drive<'a> {
    fn new(
        compiled: &'a Compiled,
        bindings: &'a mut Bindings<'_>,
        [arguments, output]: [Buffer; 2],
        overrides: &'a [u64],
        options: &'a RunOptions,
    ) -> Self {
        let (mut buffers, mut owned) = (Vec::new(), Vec::new());
        for (number, slot) in (0..).zip(&compiled.slots) {
            buffers.push(match slot {
                Slot::Constant(words) => {
                    Buffer::new(words.as_ptr().cast(), 4 * words.len(), &Type::Void)
                }
                Slot::Arguments => arguments,
                Slot::Output => {
                    owned.extend(
                        matches!(compiled.mode, Mode::Loop(_))
                            .then_some((number, Owned::Contributions)),
                    );
                    output
                }
                Slot::Global(global) if matches!(global.kind, GlobalKind::Workgroup { .. }) => {
                    owned.push((number, Owned::Workgroup));
                    Buffer::new(
                        std::ptr::null(),
                        4 * words_of(&validate::workgroup_type(global, bindings)) as usize,
                        &global.ty,
                    )
                }
                Slot::Global(_) => {
                    Buffer::new((&raw const overrides[number as usize]).cast(), 8, &Type::Void)
                }
            });
        }
        owned.extend(compiled.tallies.iter().map(|slot| (*slot, Owned::Tally)));
        let mut handles: Vec<_> = compiled.slots.iter().map(|_| Handle::None).collect();
        // The first binding of a global is the one that was validated, so it comes last.
        for (id, resource) in bindings.iter_mut().rev() {
            let lent = compiled.slots.iter().enumerate().find_map(|(at, slot)| match slot {
                Slot::Global(global) if global.id == *id && global.is_resource() => {
                    Some((at, &global.ty))
                }
                _ => None,
            });
            let Some((at, ty)) = lent else { continue };
            match resource {
                Resource::Bytes(bytes) => {
                    buffers[at] = Buffer::new(bytes.as_ptr(), bytes.len(), ty)
                }
                Resource::BytesMut(bytes) => {
                    buffers[at] = Buffer::new(bytes.as_mut_ptr(), bytes.len(), ty)
                }
                Resource::Texture(texture) => handles[at] = Handle::Texture(texture),
                Resource::TextureMut(texture) => {
                    handles[at] = Handle::Written(RwLock::new(&mut **texture))
                }
                Resource::Sampler(sampler) => handles[at] = Handle::Sampler(*sampler),
                Resource::Override(_) => {}
            }
        }
        let shared = Shared {
            compiled,
            handles,
            cancel: &options.cancel,
            any_trap: AtomicBool::new(false),
            first_trap: Mutex::new(None),
        };
        Drive { shared, buffers, owned, options, frames: 1 }
    }

    fn worker(&'a self) -> Worker<'a> {
        Worker::new(&self.shared, &self.buffers, &self.owned, self.frames, self.options.event_limit)
    }

    /// Runs a grid of positions, cutting each row into spans.
    fn rows(
        &'a self,
        [across, down, deep]: [u32; 3],
        extents: [u32; 3],
        progress: u64,
        partials: Option<&Partials>,
    ) -> Report {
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
                let (row, first) = (piece / spans, (piece % spans) as u32 * span);
                let (y, z) =
                    ((row % u64::from(down)) as u32 * rows_each, (row / u64::from(down)) as u32);
                let (place, end) = (
                    [first, y, z, extents[0], extents[1], extents[2]],
                    across.min(first.saturating_add(span)),
                );
                if self.is_needless(first, place) {
                    return false;
                }
                worker.run(place, [first, end]);
                if let Some(partials) = partials {
                    worker
                        .own(Owned::Contributions)
                        .for_each(|contributions| partials.fold_span(contributions, first..end));
                }
                true
            },
        )
    }

    fn workgroups(
        &'a self,
        [across, down, deep]: [u32; 3],
        count: u64,
        invocations: u32,
    ) -> Report {
        self.spread(count, count * u64::from(invocations), count, |worker, piece| {
            let (x, row) = ((piece % u64::from(across)) as u32, piece / u64::from(across));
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
                worker.run_workgroup(place, invocations, self.frames);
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
    ) -> Report {
        let (next, report) = (AtomicU64::new(0), Mutex::new(Report::new(self.options.event_limit)));
        let threads = if pieces > 1 { rayon::current_num_threads() as u64 } else { 1 };
        let claim = (pieces / (32 * threads)).clamp(1, 1 << 16);
        let done_before =
            |piece: u64| (u128::from(piece) * u128::from(progress) / u128::from(pieces)) as u64;
        let work = |between: &mut dyn FnMut()| {
            let mut worker = None;
            self.shared.compiled.with_stack(|| {
                while let start = next.fetch_add(claim, Ordering::Relaxed)
                    && start < pieces
                {
                    between();
                    let (end, worker) =
                        (pieces.min(start + claim), worker.get_or_insert_with(|| self.worker()));
                    if !(start..end).all(|piece| run(worker, piece)) {
                        break;
                    }
                    self.shared
                        .cancel
                        .progress()
                        .fetch_add(done_before(end) - done_before(start), Ordering::Relaxed);
                }
            });
            if let Some(own) = worker.map(Worker::finish) {
                report.lock().unwrap_or_else(PoisonError::into_inner).merge(own);
            }
        };
        if threads == 1 {
            work(&mut || {});
        } else {
            let (started, mut alone) = (Instant::now(), true);
            Crew::with(&|| work(&mut || {}), |crew| {
                work(&mut || {
                    if alone && (invocations >= LARGE_JOB || started.elapsed() > PATIENCE) {
                        alone = false;
                        crew.call_in(threads.min(pieces) - 1);
                    }
                });
            });
        }
        report.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
