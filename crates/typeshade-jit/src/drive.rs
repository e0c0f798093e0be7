//! Binds a job's memory, and runs it.

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard};

use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_runtime::draw::{Pass, Raster};
use typeshade_runtime::*;

use crate::bind::{Bound, Lent, Owned};
use crate::compile::{Compiled, FRAME_LIMIT, too_much_memory};
use crate::crew::with_helpers;
use crate::host::Shared;
use crate::mode::Mode;
use crate::reduce::Partials;
use crate::ssa::{Slot, words_of};
use crate::thread::lock;
use crate::worker::Worker;

/// The words of a slot that the driver makes for one job: an override, or the sizes of a texture.
type SlotValue = smallvec::SmallVec<[u32; 2]>;

/// A job whose memory is bound.
pub(crate) struct Drive<'a> {
    pub shared: Shared<'a>,
    pub bound: Bound<'a>,
    report: Mutex<Report>,
    /// How many frames a thread needs.
    pub frames: usize,
    pub threads: u64,
    pub logs: bool,
}

/// # Safety
///
/// The job has been validated for the function and the bindings, and the code was compiled for it.
/// If that was for one thread, there is one.
pub(crate) unsafe fn run(
    compiled: &Compiled,
    function: &Function,
    job: Job<'_>,
    bindings: &mut Bindings<'_>,
    options: &RunOptions,
    threads: usize,
) -> Result<Outcome, RunError> {
    let result = &function.signature.result;
    let mut arguments = smallvec::SmallVec::new();
    let mut returned = Vec::new();
    if let Job::Draw { pass, .. } = job {
        // SAFETY: the caller's promise.
        return unsafe { draw(compiled, function, pass, bindings, options, threads) };
    }
    let output = match &job {
        Job::Call { args, .. } => {
            arguments =
                compiled.encode_arguments(args.iter().map(Some)).expect("the arguments are valid");
            returned = vec![0u32; words_of(result) as usize];
            Lent::Write(bytemuck::cast_slice_mut(&mut returned))
        }
        Job::Loop { reductions, .. } => {
            Lent::Own(Owned::Contributions, Partials::output_words(reductions))
        }
        _ => Lent::Read(&[]),
    };
    let slot_values = slot_values(compiled, bindings);
    let mut drive =
        Drive::new(compiled, function, bindings, &arguments, output, &slot_values, options);
    drive.threads = threads as u64;

    let mut has_returned = false;
    let mut values = Vec::new();
    match job {
        Job::Call { .. } => {
            let mut worker = drive.worker();
            // SAFETY: a call has one position. Its arguments and result have their types' sizes.
            compiled.with_stack(None, || unsafe { worker.run(None, [0; 6], 1, 1) });
            has_returned = worker.returned();
            drive.report().merge(worker.finish());
        }
        Job::Loop { count, reductions, .. } => {
            let partials = Partials::new(reductions, count)?;
            let reduced = (!reductions.is_empty()).then_some(&partials);
            // SAFETY: the positions are the iterations, with a run of the output for each lane.
            unsafe { drive.rows([count, 1, 1], [0; 3], count.into(), reduced) };
            values = partials.finish(reductions);
        }
        Job::Draw { .. } => unreachable!("it has been drawn"),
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
                if drive.frames as u64 * compiled.frame_bytes as u64 > FRAME_LIMIT {
                    return Err(too_much_memory(function));
                }
                // SAFETY: the size is the mode's, and the effects of a verified function are true.
                unsafe { drive.workgroups(workgroups, count, invocations) }
            }
        }
    }
    let mut outcome = drive.finish(values)?;
    if has_returned && *result != Type::Void {
        outcome.values.push(encode::read(bytemuck::cast_slice(&returned), result, Rules::Storage));
    }
    Ok(outcome)
}

fn slot_values(compiled: &Compiled, bindings: &Bindings<'_>) -> smallvec::SmallVec<[SlotValue; 8]> {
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
    compiled.slots.iter().map(value_of).collect()
}

/// # Safety
///
/// As for [`run`].
unsafe fn draw(
    compiled: &Compiled,
    function: &Function,
    pass: Pass<'_>,
    bindings: &mut Bindings<'_>,
    options: &RunOptions,
    threads: usize,
) -> Result<Outcome, RunError> {
    let Mode::Draw(shading) = &compiled.mode else { unreachable!("the mode is the job's") };
    let [width, height] = pass.canvas.size();
    let on_all = |most: usize, work: &(dyn Fn() + Sync)| {
        with_helpers(threads.min(most).saturating_sub(1), &|_| work(), work)
    };
    let (raster, pixels) = match shading.is_tiled {
        true => (Some(Raster::new(pass, shading, &on_all)?), &mut [][..]),
        false => (None, shading.pixels(pass.canvas)),
    };
    let (output, slot_values) =
        (Lent::Write(bytemuck::cast_slice_mut(pixels)), slot_values(compiled, bindings));
    let mut drive = Drive::new(compiled, function, bindings, &[], output, &slot_values, options);
    drive.threads = threads as u64;
    let grid = match shading.in_quads {
        true => [width.div_ceil(2).saturating_mul(4), height.div_ceil(2), 1],
        false => [width, height, 1],
    };
    match &raster {
        // SAFETY: it was made for the code's shading.
        Some(raster) => unsafe { drive.tiles(raster, height) },
        // SAFETY: the output has a texel of the shading's format for each position, but for the
        // helpers in quads, which load the first and store nothing.
        None => unsafe { drive.rows(grid, [width, height, 0], height.into(), None) },
    }
    drive.finish(Vec::new())
}

impl<'a> Drive<'a> {
    fn finish(&self, values: Vec<Value>) -> Result<Outcome, RunError> {
        let outcome = self.report().finish(values);
        if self.shared.is_cancelled() { Err(RunError::Cancelled) } else { Ok(outcome) }
    }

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
        let mut lent: smallvec::SmallVec<[_; 8]> =
            compiled.slots.iter().zip(slot_values).map(given).collect();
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
        let logs = function.signature.effects.flags.contains(Effect::LOGS);
        Drive { shared, bound: Bound::new(compiled, lent), report, frames: 1, threads: 1, logs }
    }

    pub fn worker(&'a self) -> Worker<'a> {
        let report = if self.logs { self.report().fork() } else { Report::silent() };
        Worker::new(&self.shared, &self.bound, self.frames, report)
    }

    pub fn report(&self) -> MutexGuard<'_, Report> {
        lock(&self.report)
    }
}
