//! The GPU's part in a call.

use std::sync::Arc;

use rustc_hash::FxHashMap;
pub(crate) use typeshade_gpu::Unrecorded;
use typeshade_gpu::{self as gpu, Answer, Gpu, GpuError, Patches, Remote, Resource, Shaders};
use typeshade_ir::{Combine, FuncId, GlobalId, GlobalKind, Literal, Module, Origin, Type, Value};
use typeshade_passes::device::{Form, Occasion, Shape, is_unchecked};
use typeshade_passes::kernel;
use typeshade_runtime::{Bindings, Executor, Job, Outcome, RunOptions, validate};

use crate::auto::{Savings, Work};
use crate::geometry::Geometry;
pub(crate) use crate::home::Home;
use crate::host::Host;
pub(crate) use crate::indirect::Counts;
use crate::iterations::Iterations;
use crate::known::Known;
use crate::memory::Memory;
pub(crate) use crate::mirror::{Coming, Mirror};
use crate::mirror::{Queued, settle};
use crate::prepared::Prepared;
use crate::sink::Numbering;
use crate::uses::Use;
use crate::{CallError, Runtime, Tier};

/// The devices for which a callable keeps its pipelines.
const DEVICES: usize = 4;
/// The queued jobs whose traps may go unread before a call waits for them.
const QUEUED: usize = 256;

/// So many iterations keep a device busy for longer than a submission takes.
const LONG: u64 = 1 << 21;
/// Fewer bytes than this are fetched sooner than a shader is made to read them where they are.
const WORTH_KEEPING: usize = 1 << 16;

/// The most buffers that a loop needs besides its own: for partials, faults and events.
const OWN_BUFFERS: usize = 3;

impl From<GpuError> for CallError {
    fn from(error: GpuError) -> CallError {
        if error == GpuError::Cancelled { CallError::Cancelled } else { CallError::Gpu(error) }
    }
}

/// The function of a job, and what it needs.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'s> {
    pub module: &'s Module,
    pub function: FuncId,
    pub uses: &'s [Use],
}

pub(crate) struct Session<'r> {
    pub runtime: &'r Runtime,
    pub prepared: &'r Prepared,
    pub tier: Tier,
    /// The queued jobs that this call's data depends on, oldest first.
    pending: Vec<Queued>,
    pub savings: Savings,
    /// The registers whose values only the device has.
    pub remotes: FxHashMap<kernel::Register, Remote>,
    /// The workgroups of an indirect dispatch.
    pub counts: Option<Remote>,
}

impl<'r> Session<'r> {
    pub fn new(
        runtime: &'r Runtime,
        prepared: &'r Prepared,
        tier: Tier,
        memories: &mut [Memory<'_>],
    ) -> Session<'r> {
        let (savings, remotes) = Default::default();
        let mut session = Session {
            runtime,
            prepared,
            tier,
            pending: Vec::new(),
            savings,
            remotes,
            counts: None,
        };
        for memory in memories {
            let inherited = &mut memory.mirror.pending;
            let settled = inherited.iter().take_while(|it| it.job.is_settled()).count();
            inherited.drain(..settled);
            session.inherit(inherited);
        }
        session
    }

    /// Notes that the call depends on some queued jobs.
    pub fn inherit(&mut self, jobs: &[Queued]) {
        if self.pending != jobs {
            let fresh =
                Vec::from_iter(jobs.iter().filter(|job| !self.pending.contains(*job)).cloned());
            self.pending.extend(fresh);
        }
    }

    /// Fails if one of the jobs that are done has trapped. A recorded call cannot wait for the others.
    fn settle_done(&mut self, options: &RunOptions) -> Result<(), CallError> {
        let done = self.pending.iter().take_while(|it| it.job.has_arrived()).count();
        settle(&mut self.pending.drain(..done).collect(), &options.cancel)
    }

    /// Fails if the GPU was asked for and there is none, even though no loop may come to need it.
    pub fn require(&self) -> Result<(), CallError> {
        if self.tier == Tier::Gpu {
            self.runtime.gpu()?;
        }
        Ok(())
    }

    /// Fails if any job so far has trapped.
    pub fn settle(&mut self, options: &RunOptions) -> Result<(), CallError> {
        settle(&mut self.pending, &options.cancel)
    }

    /// Leaves it to the resident arrays to report the traps of the jobs that are still queued.
    pub fn hand_over(
        &mut self,
        memories: &mut [Memory<'_>],
        options: &RunOptions,
    ) -> Result<(), CallError> {
        let is_heir = |memory: &Memory<'_>| memory.resident && memory.mirror.is_ahead();
        if self.runtime.is_recording() {
            self.settle_done(options)?;
        } else if self.pending.len() > QUEUED || !memories.iter().any(is_heir) {
            return self.settle(options);
        }
        for memory in memories.iter_mut().filter(|memory| is_heir(memory)) {
            memory.mirror.pending.clone_from(&self.pending);
        }
        Ok(())
    }

    fn subject(&self, function: FuncId) -> Subject<'r> {
        Subject { module: &self.prepared.module, function, uses: &self.prepared.uses[&function] }
    }

    pub fn know<R>(&self, subject: Subject<'_>, look: impl FnOnce(&mut Known) -> R) -> R {
        let Subject { module, function, .. } = subject;
        let mut kept = self.prepared.compiled.lock();
        look(
            kept.functions
                .entry(function)
                .or_insert_with(|| Known::new(module, function, self.prepared.settings.exact)),
        )
    }

    /// Whether any job may come to run on a device that is open, or is sure to be.
    pub fn may_use_device(&self) -> bool {
        let is_open = |gpu: &Result<Gpu, _>| gpu.as_ref().is_ok_and(Gpu::is_hardware);
        self.tier == Tier::Gpu
            || self.tier == Tier::Auto && self.runtime.device.get().is_some_and(is_open)
    }

    /// The pipelines to run a job with, or `None` if it is better run on the host.
    fn choose(
        &mut self,
        subject: Subject<'_>,
        work: Work,
        memories: &[Memory<'_>],
    ) -> Result<Option<Arc<Shaders>>, CallError> {
        // Fetching the counts of an indirect dispatch would wait for the device.
        let pays = self.tier == Tier::Auto
            && (self.counts.is_some() || self.pays(subject, work, memories));
        let gpu = match self.tier {
            Tier::Gpu => self.runtime.gpu()?,
            Tier::Auto if pays => match self.runtime.gpu() {
                Ok(gpu)
                    if gpu.is_hardware()
                        && self.know(subject, |known| known.is_faithful_on(Some(gpu))) =>
                {
                    gpu
                }
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        Ok(Some(self.shaders_on(gpu)))
    }

    fn shaders_on(&self, gpu: &Gpu) -> Arc<Shaders> {
        let Prepared { module, settings, compiled, .. } = self.prepared;
        let known = &mut compiled.lock().shaders;
        if let Some(shaders) = known.iter().find(|shaders| shaders.gpu() == gpu) {
            return shaders.clone();
        }
        known.truncate(DEVICES - 1);
        known.insert(
            0,
            Arc::new(
                Shaders::new(gpu, module.clone(), settings.out_of_range).exact(settings.exact),
            ),
        );
        known[0].clone()
    }

    /// Runs a job with its data on the device. Under `auto`, one that the device cannot take is left
    /// to the host.
    fn attempt(
        &mut self,
        gpu: &Gpu,
        uses: &[Use],
        memories: &mut [Memory<'_>],
        run: impl FnOnce(&gpu::Bindings<'_>) -> Result<Answer, GpuError>,
    ) -> Result<Option<(Outcome, Option<Remote>)>, CallError> {
        let answer = self.bind(gpu, uses, memories).and_then(|bindings| Ok(run(&bindings)?));
        let Answer { outcome, pending, kept } = match answer {
            Err(CallError::Gpu(
                GpuError::Limit { .. } | GpuError::OutOfMemory | GpuError::Refused(_),
            )) if self.tier == Tier::Auto => {
                return Ok(None);
            }
            answer => answer?,
        };
        uses.iter()
            .filter(|used| used.written)
            .for_each(|used| memories[used.memory].mirror.advance());
        self.pending.extend(pending.into_iter().map(|job| Queued {
            job,
            written: self.prepared.written.clone(),
            counter: None,
            numbering: None,
        }));
        Ok(Some((outcome, kept)))
    }

    fn bind<'m>(
        &self,
        gpu: &Gpu,
        uses: &[Use],
        memories: &'m mut [Memory<'_>],
    ) -> Result<Vec<(GlobalId, Resource<'m>)>, CallError> {
        let patches: usize =
            uses.iter().map(|used| memories[used.memory].mirror.patches().len()).sum();
        let is_crowded = patches > 0 && uses.len() + patches + OWN_BUFFERS > gpu.most_buffers();
        let mut bindings = Vec::with_capacity(uses.len());
        for (position, memory) in memories.iter_mut().enumerate() {
            let Some(Use { global, .. }) = uses.iter().find(|used| used.memory == position) else {
                continue;
            };
            let declared =
                self.prepared.kernel.as_ref().and_then(|kernel| kernel.memories.get(position));
            let resource = match memory.host {
                Host::Absent => continue,
                Host::Override(value) => Resource::Override(value),
                Host::Sampler(sampler) => Resource::Sampler(sampler),
                _ if declared
                    .is_some_and(|it| matches!(it.source, kernel::Source::Arguments(_))) =>
                {
                    if is_crowded {
                        memory.on_host(false)?;
                    }
                    Resource::Bytes(
                        memory.host.bytes().unwrap_or_default(),
                        memory.mirror.patches(),
                    )
                }
                _ if global.kind == GlobalKind::Uniform
                    && let Some(buffer) =
                        memory.mirror.buffer().filter(|it| it.suits_uniform(gpu, &global.ty)) =>
                {
                    Resource::Buffer(buffer.clone().prefix(memory.size(), &global.ty))
                }
                _ if global.kind == GlobalKind::Uniform => {
                    Resource::Bytes(memory.on_host(false)?.bytes().unwrap_or_default(), &[])
                }
                _ => {
                    let ty = declared.map_or(&global.ty, |declared| &declared.ty);
                    let size = memory.size();
                    match memory.mirror.send(gpu, &global.source_name, ty, &mut memory.host)? {
                        Resource::Buffer(whole) => Resource::Buffer(whole.prefix(size, ty)),
                        other => other,
                    }
                }
            };
            bindings.push((global.id, resource));
        }
        Ok(bindings)
    }

    /// Runs a call, dispatch or draw, unless it is for the host to run.
    pub fn try_job(
        &mut self,
        job: &mut Job<'_>,
        memories: &mut [Memory<'_>],
        options: &RunOptions,
        numbering: Option<Numbering>,
    ) -> Result<Option<Outcome>, CallError> {
        let is_call = matches!(job, Job::Call { .. });
        if !(self.tier == Tier::Gpu || (self.tier == Tier::Auto && !is_call)) {
            return Ok(None);
        }
        let function = job.function();
        let uses = &self.prepared.uses[&function];
        // The GPU takes the same jobs as the CPU, so the CPU's checks word the errors of both.
        let lent = as_they_stand(uses, memories);
        let workgroup =
            validate::workgroup_size(job.validate(&self.prepared.module, &lent)?, &lent);
        let extents = match job {
            Job::Dispatch { workgroups, .. } => *workgroups,
            Job::Draw { pass, .. } => [pass.canvas.size()[0], pass.canvas.size()[1], 1],
            _ => [1; 3],
        };
        let invocations =
            workgroup.iter().chain(&extents).map(|extent| f64::from(*extent)).product();
        let Some(shaders) = self.choose(
            self.subject(function),
            Work { iterations: invocations, ..Work::default() },
            memories,
        )?
        else {
            return Ok(None);
        };
        let mut vertices = None;
        if let Some(Geometry { stage, .. }) =
            self.prepared.geometry.as_ref().filter(|_| numbering.is_none())
        {
            let Memory { mirror, host, .. } = &mut memories[Geometry::OUTPUT];
            match mirror.send(shaders.gpu(), "the vertices", &stage.output.ty, host) {
                Ok(Resource::Buffer(buffer)) => vertices = Some(buffer),
                Err(error) if self.tier == Tier::Gpu => return Err(error),
                _ => return Ok(None),
            }
        }
        let (queued, counts) = (self.pending.len(), self.counts.take());
        if counts.as_ref().is_some_and(|counts| counts.gpu() != shaders.gpu()) {
            return Ok(None);
        }
        let screen = self.runtime.screen.as_ref();
        let answer = self.attempt(shaders.gpu(), uses, memories, |bindings| match job {
            _ if let Some(counts) = &counts => {
                shaders.dispatch_indirect(function, counts, bindings, options)
            }
            Job::Call { args, .. } => shaders.call(function, args, bindings, options),
            Job::Dispatch { workgroups, .. } => {
                shaders.dispatch(function, *workgroups, bindings, options)
            }
            Job::Draw { pass, .. } => {
                shaders.draw(function, pass, vertices.as_ref(), screen, bindings, options)
            }
            Job::Loop { .. } => {
                Err(GpuError::Refused("a loop runs only as part of its kernel function".to_owned()))
            }
        })?;
        self.pending[queued..].iter_mut().for_each(|job| job.numbering = numbering);
        Ok(answer.map(|(outcome, _)| outcome))
    }

    /// Has the jobs that the call has recorded submitted.
    pub fn flush(&self) -> Result<(), CallError> {
        let opened = self.runtime.device.get().and_then(|gpu| gpu.as_ref().ok());
        Ok(opened.map_or(Ok(()), |gpu| self.runtime.submitter.end_call(gpu))?)
    }

    /// Sorts an array where its keys are, if that is on the device, and says so.
    pub fn try_sort(
        &mut self,
        keys: usize,
        list: usize,
        memories: &mut [Memory<'_>],
    ) -> Result<bool, CallError> {
        let keys =
            memories[keys].mirror.buffer().filter(|_| memories[keys].mirror.is_ahead()).cloned();
        let described = self.prepared.kernel.as_ref().map(|kernel| &kernel.memories[list]);
        let (Some(keys), Some(kernel::Memory { name, ty: ty @ Type::Array(_), .. })) =
            (keys, described)
        else {
            return Ok(false);
        };
        let size = memories[list].size();
        let Memory { mirror, host, .. } = &mut memories[list];
        let Resource::Buffer(whole) = mirror.send(keys.gpu(), name, ty, host)? else {
            return Ok(false);
        };
        whole.prefix(size, ty).sort_by(&keys)?;
        mirror.advance();
        Ok(true)
    }

    /// Runs the fused iterations of a loop with a running total, if a device can do so with no checks.
    pub fn try_scan(
        &mut self,
        iterations: &Iterations<'_>,
        total: (Literal, Combine),
        memories: &mut [Memory<'_>],
        options: &RunOptions,
    ) -> Result<Option<Outcome>, CallError> {
        let Iterations { function, count, kept, .. } = *iterations;
        let subject = self.subject(function);
        let in_range = iterations.in_range(subject.uses, memories);
        if !is_unchecked(subject.module.function(function), &in_range) {
            return Ok(None);
        }
        let Some(shaders) = self.choose(subject, work_of(iterations), memories)? else {
            return Ok(None);
        };
        let shape = Shape { form: Form::Scan(total.1), specialisation: Default::default() };
        let iterations = gpu::Iterations {
            module: subject.module,
            function,
            shape,
            extent: [count, 1, 1],
            reductions: &[],
            in_range,
            record_console: false,
            kept: kept.first().map(|(_, start)| std::slice::from_ref(start)),
        };
        let answer = self.attempt(shaders.gpu(), subject.uses, memories, |bindings| {
            shaders.scan(iterations, total, bindings, options)
        })?;
        let Some((outcome, end)) = answer else { return Ok(None) };
        self.remotes.extend(kept.iter().map(|(register, _)| *register).zip(end));
        Ok(Some(outcome))
    }

    /// Whether a loop is likely to run on a device.
    pub fn leans_to_device(&self, function: FuncId, memories: &[Memory<'_>]) -> bool {
        let is_there = |used: &Use| memories[used.memory].mirror.is_ahead();
        self.tier == Tier::Gpu
            || self.tier == Tier::Auto && self.prepared.uses[&function].iter().any(is_there)
    }

    /// The pipelines for a brief step of a kernel function, if the device saves fetching large arrays.
    fn shaders_for_step(
        &self,
        subject: Subject<'_>,
        memories: &[Memory<'_>],
    ) -> Result<Option<Arc<Shaders>>, CallError> {
        let bytes = |counts: fn(&Mirror) -> bool| {
            let used = subject.uses.iter().map(|used| &memories[used.memory]);
            used.filter(|memory| counts(&memory.mirror)).map(Memory::size).sum::<usize>()
        };
        let saved = bytes(Mirror::is_ahead).saturating_sub(bytes(Mirror::needs_upload));
        let must = self.runtime.is_recording() && bytes(Mirror::is_ahead) > 0;
        if saved < WORTH_KEEPING && !must || !matches!(self.tier, Tier::Gpu | Tier::Auto) {
            return Ok(None);
        }
        let gpu = self.runtime.gpu()?;
        Ok(self
            .know(subject, |known| known.is_faithful_on(Some(gpu)))
            .then(|| self.shaders_on(gpu)))
    }

    /// Runs such a step there, and waits for it.
    pub fn try_routine(
        &mut self,
        function: FuncId,
        args: &[Value],
        memories: &mut [Memory<'_>],
        options: &RunOptions,
    ) -> Result<Option<Outcome>, CallError> {
        let subject = self.subject(function);
        let Some(shaders) = self.shaders_for_step(subject, memories)? else { return Ok(None) };
        match self.attempt(shaders.gpu(), subject.uses, memories, |bindings| {
            shaders.call(function, args, bindings, options)
        }) {
            Err(CallError::Gpu(GpuError::Limit { .. } | GpuError::Refused(_))) => Ok(None),
            // Nothing that follows a trap may decide what the host does next.
            answer => Ok(self.settle(options).and(answer)?.map(|(outcome, _)| outcome)),
        }
    }

    /// Queues such a step there, and gives the outcome of `storeless`, which is the same without its stores.
    pub fn try_stores(
        &mut self,
        function: FuncId,
        storeless: &dyn Executor,
        args: (&[Value], &Patches),
        memories: &mut [Memory<'_>],
        options: &RunOptions,
    ) -> Result<Option<Outcome>, CallError> {
        let subject @ Subject { uses, .. } = self.subject(function);
        let is_stale = |used: &Use| {
            used.global.kind == GlobalKind::Uniform && memories[used.memory].mirror.is_ahead()
        };
        let Some(shaders) =
            self.shaders_for_step(subject, memories)?.filter(|_| !uses.iter().any(is_stale))
        else {
            return Ok(None);
        };
        let foreseen = storeless.run(
            Job::Call { function, args: args.0 },
            &mut as_they_stand(uses, memories),
            options,
        );
        let Ok(outcome @ Outcome { trap: None, .. }) = foreseen else { return Ok(None) };
        match self.attempt(shaders.gpu(), uses, memories, |bindings| {
            shaders.call_unread(function, args, bindings, options)
        }) {
            Err(CallError::Gpu(GpuError::Limit { .. } | GpuError::Refused(_))) => Ok(None),
            answer => Ok(answer?.map(|_| outcome)),
        }
    }

    /// Runs a serial step whose inputs are partly on the device, and leaves its result there.
    pub fn try_remotely(
        &mut self,
        function: FuncId,
        args: &[Value],
        patches: &Patches,
        options: &RunOptions,
    ) -> Result<Option<Remote>, CallError> {
        match self.shaders_on(self.runtime.gpu()?).call_remotely(function, args, patches, options) {
            Err(GpuError::Limit { .. } | GpuError::Refused(_)) => Ok(None),
            answer => Ok(answer?.kept),
        }
    }

    /// Runs the iterations of a parallel loop, unless they are for the host to run.
    pub fn try_loop(
        &mut self,
        iterations: &Iterations<'_>,
        memories: &mut [Memory<'_>],
        options: &RunOptions,
    ) -> Result<Option<Outcome>, CallError> {
        let Iterations { step, function, .. } = *iterations;
        // The cells of a nest fill a device sooner than its rows.
        let cells_in_row: u32 = cells(iterations).iter().flatten().skip(1).product();
        let work = Work { spread: cells_in_row.into(), ..work_of(iterations) };
        let Some(shaders) = self.choose(self.subject(function), work, memories)? else {
            return Ok(None);
        };
        let subject =
            self.subject(if cells(iterations).is_some() { step.innermost() } else { function });
        let in_range = iterations.in_range(subject.uses, memories);
        self.run_loop(&shaders, subject, iterations, in_range, memories, options)
    }

    /// The same for a function that stands for several loops. They need not run so.
    pub fn try_fused(
        &mut self,
        subject: Subject<'_>,
        iterations: &Iterations<'_>,
        in_range: Vec<(GlobalId, Origin)>,
        memories: &mut [Memory<'_>],
        options: &RunOptions,
    ) -> Result<Option<Outcome>, CallError> {
        // Loops that only the CPU has run so far are weighed one by one, by the times that they took.
        let is_there = |used: &Use| memories[used.memory].mirror.buffer().is_some();
        if self.tier == Tier::Auto && !subject.uses.iter().any(is_there) {
            return Ok(None);
        }
        let work = Work {
            iterations: cells(iterations)
                .map_or(iterations.count, |trips| trips.iter().product())
                .into(),
            ..work_of(iterations)
        };
        let Some(shaders) = self.choose(subject, work, memories)? else { return Ok(None) };
        match self.run_loop(&shaders, subject, iterations, in_range, memories, options) {
            Err(CallError::Gpu(GpuError::Limit { .. } | GpuError::Refused(_))) => Ok(None),
            outcome => outcome,
        }
    }

    fn run_loop(
        &mut self,
        shaders: &Shaders,
        subject: Subject<'_>,
        iterations: &Iterations<'_>,
        in_range: Vec<(GlobalId, Origin)>,
        memories: &mut [Memory<'_>],
        options: &RunOptions,
    ) -> Result<Option<Outcome>, CallError> {
        let Iterations { count, reductions, observed, kept, .. } = *iterations;
        let Subject { module, function, uses } = subject;
        let cells = cells(iterations);
        let mut extent = [count, 1, 1];
        extent
            .iter_mut()
            .zip(cells.iter().flatten().rev())
            .for_each(|(axis, trips)| *axis = *trips);
        let shape = self.know(subject, |known| {
            let occasion = Occasion {
                extent,
                is_grid: cells.is_some(),
                combines: reductions.iter().map(|reduction| reduction.combine).collect(),
                lanes: self.prepared.kernel.as_ref().and_then(|kernel| kernel.workgroup_size),
                in_range: in_range.clone(),
                known: known.numbers(uses, memories),
            };
            known.shape(module, occasion, shaders.gpu().machine())
        });
        let counter = iterations.counter(0, cells.iter().flatten().skip(1).product());
        let starts = Vec::from_iter(kept.iter().map(|(_, start)| start.clone()));
        let iterations = gpu::Iterations {
            module,
            function,
            shape,
            extent,
            reductions,
            in_range,
            record_console: observed,
            kept: (!starts.is_empty()).then_some(&starts),
        };
        if self.pending.len() > 2 * QUEUED && !self.runtime.is_recording() {
            settle(&mut self.pending.drain(..QUEUED).collect(), &options.cancel)
                .inspect_err(|_| self.pending.clear())?;
        }
        let queued = self.pending.len();
        let answer = self.attempt(shaders.gpu(), uses, memories, |bindings| {
            shaders.iterate(iterations, bindings, options)
        })?;
        if !observed {
            self.pending.truncate(queued);
        }
        self.pending[queued..].iter_mut().for_each(|it| it.counter.clone_from(&counter));
        let is_long = extent.iter().map(|trips| u64::from(*trips)).product::<u64>() >= LONG;
        self.runtime.submitter.nudge(shaders.gpu(), is_long)?;
        let Some((outcome, roots)) = answer else { return Ok(None) };
        let fields = (0..)
            .zip(kept)
            .filter_map(|(at, (register, _))| Some((*register, roots.as_ref()?.field(at))));
        self.remotes.extend(fields);
        Ok(Some(self.prepared.explained(outcome, counter)))
    }
}

/// The trips of each loop of a nest that runs cell by cell, outermost first.
fn cells(iterations: &Iterations<'_>) -> Option<Vec<u32>> {
    iterations.step.grid.as_ref().and(iterations.sizes.grid()).filter(|trips| !trips.contains(&0))
}

fn work_of(iterations: &Iterations<'_>) -> Work {
    let reduces = !iterations.reductions.is_empty();
    Work { iterations: iterations.count.into(), reduces, ..Work::default() }
}

/// The host's side of what a job uses, which may be out of date.
fn as_they_stand<'m>(uses: &[Use], memories: &'m mut [Memory<'_>]) -> Bindings<'m> {
    let lent = |(position, memory): (usize, &'m mut Memory<'_>)| {
        Some((uses.iter().find(|used| used.memory == position)?.global.id, memory.resource()?))
    };
    memories.iter_mut().enumerate().filter_map(lent).collect()
}
