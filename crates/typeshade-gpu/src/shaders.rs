//! Runs the jobs of one module on one device.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use typeshade_console::{HEADER_WORDS, decode_console};
use typeshade_ir::*;
use typeshade_passes::device::{Form, Purpose, Request};
use typeshade_runtime::{OutOfRange, Outcome, RunOptions, Turn};

use crate::batch::Batch;
use crate::pending::{Pending, fault_of, trap_of};
use crate::pipeline::{Bound, Key, Pipeline};
use crate::pool::Slice;
use crate::remote::fields_of;
use crate::render_state::RenderState;
use crate::{Bindings, Gpu, GpuError, Patches, Remote};

/// The pipelines of one desugared module on one device. Each is compiled when it is first needed.
#[derive(Debug)]
pub struct Shaders {
    gpu: Gpu,
    module: Module,
    out_of_range: OutOfRange,
    is_exact: bool,
    /// With the refusals, which would cost as much again to find.
    pipelines: Mutex<FxHashMap<Key, Result<Arc<Pipeline>, GpuError>>>,
}

/// What a job gives.
#[derive(Debug, Default)]
pub struct Answer {
    /// What is known of it so far.
    pub outcome: Outcome,
    /// If it did not have to wait, what remains to be seen of it.
    pub pending: Vec<Pending>,
    /// Its value, if that has stayed on the device.
    pub kept: Option<Remote>,
}

impl Answer {
    pub(crate) fn without_invocations(self) -> Answer {
        Answer { outcome: self.outcome.without_invocations(), ..self }
    }
}

/// What becomes of the bytes that hold a job's values.
pub(crate) enum Values<'a> {
    None,
    Read(&'a dyn Fn(&[u8]) -> Vec<Value>),
    /// They are one value of this type, and stay. The job must record no events.
    Kept(&'a Type),
}

impl Shaders {
    /// Prepares to run the functions of a module.
    pub fn new(gpu: &Gpu, module: Module, out_of_range: OutOfRange) -> Shaders {
        Shaders {
            gpu: gpu.clone(),
            module,
            out_of_range,
            is_exact: false,
            pipelines: Mutex::default(),
        }
    }

    /// Sets whether operations on `f32` give the oracle's bits (Rule 11.24).
    #[must_use]
    pub fn exact(self, is_exact: bool) -> Shaders {
        Shaders { is_exact, ..self }
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub(crate) fn request(&self, function: FuncId, form: Form) -> Request {
        Request {
            out_of_range: self.gpu.0.checks_indices.then_some(self.out_of_range),
            record_console: true,
            guard_loops: self.gpu.0.guard_loops,
            doubles: self.gpu.doubles(),
            exact: self.is_exact.then(|| self.gpu.exactly()),
            has_uniform_guard: true,
            ..Request::new(function, form)
        }
    }

    pub(crate) fn pipeline(
        &self,
        module: &Module,
        request: Request,
        bindings: &Bindings<'_>,
    ) -> Result<Arc<Pipeline>, GpuError> {
        self.pipeline_for(module, request, None, bindings)
    }

    pub(crate) fn module(&self) -> &Module {
        &self.module
    }

    pub(crate) fn pipeline_for(
        &self,
        module: &Module,
        request: Request,
        render: Option<RenderState>,
        bindings: &Bindings<'_>,
    ) -> Result<Arc<Pipeline>, GpuError> {
        let mut key = Key::new(request, module, bindings);
        key.render = render;
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = pipelines.get(&key) {
            return known.clone();
        }
        let pipeline = Pipeline::new(&self.gpu, module, &key).map(Arc::new);
        if matches!(pipeline, Ok(_) | Err(GpuError::Refused(_) | GpuError::Limit { .. })) {
            pipelines.insert(key, pipeline.clone());
        }
        pipeline
    }

    /// Calls a plain function in an entry of one invocation.
    pub fn call(
        &self,
        function: FuncId,
        args: &[Value],
        bindings: &Bindings<'_>,
        options: &RunOptions,
    ) -> Result<Answer, GpuError> {
        let result = &self.module.function(function).signature.result;
        let values = Values::Read(&|bytes| vec![self.gpu.value_to_host(bytes, result)]);
        self.run_call(self.request(function, Form::Call), (args, &[]), bindings, options, values)
    }

    /// The same for its effects alone, so that it need not wait. Some arguments may be on the device.
    pub fn call_unread(
        &self,
        function: FuncId,
        args: (&[Value], &Patches),
        bindings: &Bindings<'_>,
        options: &RunOptions,
    ) -> Result<Answer, GpuError> {
        let request = Request {
            remote: fields_of(None, args.1).collect(),
            ..self.request(function, Form::Call)
        };
        self.run_call(request, args, bindings, options, Values::None)
    }

    /// Calls a function that has a [`Flow`](typeshade_passes::device::Flow), to the host's bits. Some
    /// arguments are on the device, and its result stays there.
    pub fn call_remotely(
        &self,
        function: FuncId,
        args: &[Value],
        patches: &Patches,
        options: &RunOptions,
    ) -> Result<Answer, GpuError> {
        let remote = fields_of(None, patches).collect();
        let request = Request {
            exact: Some(self.gpu.exactly()),
            remote,
            ..self.request(function, Form::Call)
        };
        let values = Values::Kept(&self.module.function(function).signature.result);
        self.run_call(request, (args, patches), &[], options, values)
    }

    fn run_call(
        &self,
        request: Request,
        (args, patches): (&[Value], &Patches),
        bindings: &Bindings<'_>,
        options: &RunOptions,
        values: Values<'_>,
    ) -> Result<Answer, GpuError> {
        let pipeline = self.pipeline(&self.module, request, bindings)?;
        let record = |batch: &mut Batch<'_>, bound: &mut Bound<'_>| {
            bound.set_value(batch, Purpose::Arguments, &Value::Composite(args.to_vec()));
            for (at, (_, remote)) in patches.iter().enumerate() {
                bound.set(Purpose::Remote(at), batch.reach(remote));
            }
            batch.dispatch(pipeline.compute()?.0, &bound.group(&self.gpu), [1; 3]);
            Ok(bound.slice(Purpose::Result).cloned())
        };
        self.run(&pipeline, bindings, options, record, values).map(Answer::without_invocations)
    }

    /// Dispatches a compute entry.
    pub fn dispatch(
        &self,
        entry: FuncId,
        workgroups: [u32; 3],
        bindings: &Bindings<'_>,
        options: &RunOptions,
    ) -> Result<Answer, GpuError> {
        self.gpu.check_workgroups(&workgroups)?;
        let pipeline = self.pipeline(&self.module, self.request(entry, Form::Entry), bindings)?;
        let record = |batch: &mut Batch<'_>, bound: &mut Bound<'_>| {
            batch.dispatch(pipeline.compute()?.0, &bound.group(&self.gpu), workgroups);
            Ok(None)
        };
        self.run(&pipeline, bindings, options, record, Values::None)
    }

    /// Dispatches a compute entry with the counts that [`Buffer::counts_at`](crate::Buffer::counts_at)
    /// gave. If one is past the device's limit, nothing runs and the job fails later.
    pub fn dispatch_indirect(
        &self,
        entry: FuncId,
        counts: &Remote,
        bindings: &Bindings<'_>,
        options: &RunOptions,
    ) -> Result<Answer, GpuError> {
        let pipeline = self.pipeline(&self.module, self.request(entry, Form::Entry), bindings)?;
        let mut check = None;
        let record = |batch: &mut Batch<'_>, bound: &mut Bound<'_>| {
            let (buffer, group) = (batch.reach(counts).buffer, bound.group(&self.gpu));
            let pass = batch.pass();
            pass.set_pipeline(pipeline.compute()?.0);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups_indirect(&buffer, 0);
            check = Some(Pending::new(batch.read(&counts.slice), None));
            Ok(None)
        };
        let mut answer = self.run(&pipeline, bindings, options, record, Values::None)?;
        answer.pending.extend(check);
        Ok(answer)
    }

    /// Submits a job, and waits for it only if it has values or events to give. `record` says
    /// which bytes hold the values.
    pub(crate) fn run(
        &self,
        pipeline: &Arc<Pipeline>,
        bindings: &Bindings<'_>,
        options: &RunOptions,
        record: impl FnOnce(&mut Batch<'_>, &mut Bound<'_>) -> Result<Option<Slice>, GpuError>,
        values: Values<'_>,
    ) -> Result<Answer, GpuError> {
        let cancel = &options.cancel;
        let mut kept = None;
        let job = |batch: &mut Batch<'_>| {
            let mut bound = pipeline.gather(batch, bindings, options.event_limit)?;
            let value = match (record(batch, &mut bound)?, &values) {
                (Some(slice), Values::Read(read)) => Some((batch.read(&slice), read)),
                (Some(slice), Values::Kept(ty)) => {
                    kept = Some(batch.keep(slice, ty));
                    None
                }
                _ => None,
            };
            let faults = bound.faults.take();
            let console =
                bound.slice(Purpose::Console).map(|all| (batch.read(&all.part(0, 4)), all.clone()));
            Ok((value, faults, console))
        };
        // Textures are brought up to date by batches of their own, and a console is read in two.
        let ((value, faults, console), _held) =
            match pipeline.binds_only_buffers() && pipeline.console.is_none() {
                true => (self.gpu.defer(job)?, None),
                false => self.gpu.batch(job).map(|(read, held)| (read, Some(held)))?,
            };
        let mut outcome = Outcome::default();
        if value.is_none() && console.is_none() {
            let pending =
                Vec::from_iter(faults.map(|faults| Pending::new(faults, Some(pipeline.clone()))));
            return Ok(Answer { outcome, pending, kept });
        }
        let fault = faults.map(|faults| fault_of(&faults, pipeline, cancel)).transpose()?;
        let trap = trap_of(fault.flatten(), pipeline)?;
        if let Some((value, read)) = value.filter(|_| trap.is_none()) {
            outcome.values = value.wait(cancel, read)?;
        }
        if let (Some((cursor, buffer)), Some(table)) = (console, &pipeline.console) {
            let used = 4 * (HEADER_WORDS as u64 + u64::from(cursor.words(cancel)?[0]));
            let (words, _) =
                self.gpu.batch(|batch| Ok(batch.read(&buffer.part(0, used.min(buffer.size)))))?;
            let decoded = decode_console(table, &words.words(cancel)?)
                .map_err(|error| GpuError::Refused(error.to_string()))?;
            outcome.events = decoded.events;
            outcome.dropped = decoded.dropped;
        }
        let turn = |id: [u32; 3]| (Turn::of(pipeline.shown(id)), id[2]);
        if let Some((_, last)) = trap {
            outcome
                .events
                .retain(|event| event.invocation.is_some_and(|id| turn(id) <= turn(last)));
        }
        if pipeline.draws() {
            outcome.events.sort_by_key(|event| event.invocation.map(turn));
            outcome = outcome.renumbered(|id| pipeline.shown(id));
        }
        outcome.dropped += outcome.events.len().saturating_sub(options.event_limit) as u64;
        outcome.events.truncate(options.event_limit);
        outcome.trap = trap.map(|(trap, _)| trap);
        Ok(Answer { outcome, ..Answer::default() })
    }
}
