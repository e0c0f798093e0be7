//! Runs the jobs of one module on one device.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use typeshade_console::{HEADER_WORDS, decode_console};
use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_passes::device::{BLOCK, Fault, Form, Purpose, Request, launch};
use typeshade_runtime::{Cancel, OutOfRange, Outcome, RunOptions, Texture, Trap, stage};

use crate::batch::{Batch, Reading, Slice};
use crate::pipeline::{Bound, Key, Pipeline, Stages};
use crate::{Bindings, Gpu, GpuError, repack};

/// The most iterations in one loop, which leaves room to round up to whole workgroups.
const ITERATION_LIMIT: u32 = 1 << 31;

/// The pipelines of one desugared module on one device. Each is compiled when it is first needed.
#[derive(Debug)]
pub struct Shaders {
    gpu: Gpu,
    module: Module,
    out_of_range: OutOfRange,
    pipelines: Mutex<FxHashMap<Key, Arc<Pipeline>>>,
}

/// The iterations of a kernel loop.
#[derive(Debug)]
pub struct Iterations {
    /// The function of one iteration, or of one cell of a nest.
    pub function: FuncId,
    /// How they are spread over the device.
    pub form: Form,
    /// How many there are, along x, y and z. Only a nest has more than x.
    pub extent: [u32; 3],
    /// The identity of each reduction.
    pub identities: Vec<Value>,
    /// The indexings that need no check.
    pub in_range: Vec<(GlobalId, Origin)>,
    /// Whether their events are wanted.
    pub record_console: bool,
}

/// A queued job that may yet turn out to have trapped.
#[derive(Clone, Debug)]
pub struct Pending(Arc<Mutex<Option<(Reading, Arc<Pipeline>)>>>);

impl Pending {
    /// Waits for the job. Its trap is given once, to whichever clone asks first.
    pub fn wait(&self, cancel: &Cancel) -> Result<Option<Trap>, GpuError> {
        let mut job = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((reading, pipeline)) = &*job else { return Ok(None) };
        let fault = pipeline.faults.read(&reading.words(cancel)?);
        *job = None;
        Ok(trap_of(fault)?.map(|(trap, _)| trap))
    }

    /// Whether it is known, without waiting, that there is nothing to report.
    pub fn is_settled(&self) -> bool {
        let mut job = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        job.take_if(|(reading, pipeline)| {
            let is_clean = |words: Vec<u32>| pipeline.faults.read(&words).is_none();
            reading.has_arrived() && reading.words(&Cancel::default()).is_ok_and(is_clean)
        });
        job.is_none()
    }
}

impl PartialEq for Pending {
    fn eq(&self, other: &Pending) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

fn trap_of(fault: Option<Fault>) -> Result<Option<(Trap, u32)>, GpuError> {
    match fault {
        Some(Fault::LoopCutShort) => Err(GpuError::LoopCutShort),
        Some(Fault::Trap { trap, iteration }) => Ok(Some((trap, iteration))),
        None => Ok(None),
    }
}

/// What a job gives: its outcome, and, if it did not have to wait, what remains to be seen of it.
type Answer = Result<(Outcome, Option<Pending>), GpuError>;

impl Shaders {
    /// Prepares to run the functions of a module.
    pub fn new(gpu: &Gpu, module: Module, out_of_range: OutOfRange) -> Shaders {
        Shaders { gpu: gpu.clone(), module, out_of_range, pipelines: Mutex::default() }
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    fn request(&self, function: FuncId, form: Form) -> Request {
        Request {
            out_of_range: Some(self.out_of_range),
            record_console: true,
            guard_loops: self.gpu.0.guard_loops,
            ..Request::new(function, form)
        }
    }

    fn pipeline(
        &self,
        request: Request,
        bindings: &Bindings<'_>,
    ) -> Result<Arc<Pipeline>, GpuError> {
        let key = Key::new(request, &self.module, bindings);
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = pipelines.get(&key) {
            return Ok(known.clone());
        }
        let pipeline = Arc::new(Pipeline::new(&self.gpu, &self.module, &key)?);
        pipelines.insert(key, pipeline.clone());
        Ok(pipeline)
    }

    /// Calls a plain function in an entry of one invocation.
    pub fn call(
        &self,
        function: FuncId,
        args: &[Value],
        bindings: &Bindings<'_>,
        options: &RunOptions,
    ) -> Answer {
        let pipeline = self.pipeline(self.request(function, Form::Call), bindings)?;
        let (outcome, pending) = self.run(&pipeline, bindings, options, |batch, bound| {
            bound.set_value(batch, Purpose::Arguments, &Value::Composite(args.to_vec()));
            batch.dispatch(compute(&pipeline)?.0, &bound.group(&self.gpu), [1; 3]);
            let ty = pipeline.global_for(Purpose::Result).map(|result| result.ty.clone());
            Ok(bound.slice(Purpose::Result).cloned().zip(ty))
        })?;
        Ok((outcome.without_invocations(), pending))
    }

    /// Dispatches a compute entry.
    pub fn dispatch(
        &self,
        entry: FuncId,
        workgroups: [u32; 3],
        bindings: &Bindings<'_>,
        options: &RunOptions,
    ) -> Answer {
        let (most, allowed) =
            (workgroups.into_iter().max(), self.gpu.0.limits.max_compute_workgroups_per_dimension);
        GpuError::check(most.unwrap_or(0), allowed, || {
            "the number of workgroups along one axis".to_owned()
        })?;
        let pipeline = self.pipeline(self.request(entry, Form::Entry), bindings)?;
        self.run(&pipeline, bindings, options, |batch, bound| {
            batch.dispatch(compute(&pipeline)?.0, &bound.group(&self.gpu), workgroups);
            Ok(None)
        })
    }

    /// Draws a full-screen fragment entry over opaque black.
    pub fn draw(
        &self,
        entry: FuncId,
        [width, height]: [u32; 2],
        pixels: &mut [[f32; 4]],
        bindings: &Bindings<'_>,
        options: &RunOptions,
    ) -> Answer {
        let pipeline = self.pipeline(self.request(entry, Form::Entry), bindings)?;
        let Stages::Fragment(render, targets) = &pipeline.stages else {
            return Err(GpuError::Refused("only a fragment entry can be drawn".to_owned()));
        };
        let shape = Texture { size: [width, height, 1], samples: 1, levels: Vec::new() };
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let target =
            |format| self.gpu.create_texture("the picture", &shape, Dimension::D2, format, usage);
        let mut reading = None;
        let answer = self.run(&pipeline, bindings, options, |batch, bound| {
            let (colour, depth) =
                (targets.colour.map(target).transpose()?, targets.depth.map(target).transpose()?);
            batch.cover(
                render,
                &bound.group(&self.gpu),
                [&colour, &depth].map(|image| Some(&image.as_ref()?.view)),
            );
            reading = colour.map(|colour| batch.read_texels(&colour)).transpose()?;
            Ok(None)
        })?;
        let colour = self.module.function(entry).entry().and_then(stage::colour_output);
        match (reading, colour.and_then(|colour| colour.ty.scalar())) {
            (Some(reading), Some(Scalar::F32)) => {
                reading.wait(&options.cancel, pixels, |texel| texel.map(f32::from_bits))?
            }
            (Some(reading), Some(scalar)) => {
                let lane = |bits: u32| Literal::from_bits(scalar, bits.into()).to_f64() as f32;
                reading.wait(&options.cancel, pixels, |texel| texel.map(lane))?;
            }
            _ => {}
        }
        Ok(answer)
    }

    /// Runs the iterations of a kernel loop. The outcome's values are the roots of its reductions.
    pub fn iterate(
        &self,
        iterations: Iterations,
        bindings: &Bindings<'_>,
        options: &RunOptions,
    ) -> Answer {
        let Iterations { function, form, extent, identities, in_range, record_console } =
            iterations;
        let count: u64 = extent.iter().map(|trips| u64::from(*trips)).product();
        GpuError::check(count, ITERATION_LIMIT, || {
            "the number of iterations of a loop".to_owned()
        })?;
        let (tile, is_grid) = (form.tile(), matches!(form, Form::Grid { .. }));
        let pipeline = self.pipeline(
            Request { in_range, record_console, ..self.request(function, form) },
            bindings,
        )?;
        let (main, fold) = compute(&pipeline)?;
        let (mut outcome, pending) = self.run(&pipeline, bindings, options, |batch, bound| {
            // Each level has so many leaves, and writes its blocks' roots from there on.
            let levels = std::iter::successors(Some((extent[0], 0)), |(leaves, output)| {
                (*leaves > BLOCK && fold.is_some())
                    .then(|| (leaves.div_ceil(BLOCK), output + leaves.div_ceil(BLOCK)))
            });
            let levels: Vec<(u32, u32)> = levels.collect();
            let root = pipeline.global_for(Purpose::Partials).map(|partials| {
                let (stride, last) = (
                    u64::from(partials.ty.stride(Rules::Storage)),
                    u64::from(levels[levels.len() - 1].1),
                );
                let slice = batch.scratch((last + 1) * stride, 0);
                bound.set(Purpose::Partials, slice.clone());
                (slice.part(last * stride, stride), partials.ty.part(0).unwrap_or(Type::Void))
            });
            let mut group = |extent, base, partials| {
                bound.set_value(
                    batch,
                    Purpose::Launch,
                    &launch(extent, base, partials, &identities),
                );
                bound.group(&self.gpu)
            };
            let mut dispatches = Vec::new();
            if is_grid {
                let parts = self.split_grid(extent, tile).into_iter();
                dispatches.extend(
                    parts.map(|(base, groups)| (main, group(extent, base, [0, 0]), groups)),
                );
            } else {
                dispatches.push((
                    main,
                    group(extent, [0; 3], [0, 0]),
                    self.gpu.spill(extent[0].div_ceil(tile[0])),
                ));
            }
            for (&[(_, input), (leaves, output)], (fold, tile)) in
                levels.array_windows().zip(fold.iter().cycle())
            {
                dispatches.push((
                    fold,
                    group([leaves, 1, 1], [0; 3], [input, output]),
                    self.gpu.spill(leaves.div_ceil(*tile)),
                ));
            }
            batch.dispatch_all(
                dispatches.iter().map(|(pipeline, group, grid)| (*pipeline, group, *grid)),
            );
            Ok(root)
        })?;
        outcome.values = outcome.values.iter().flat_map(Value::parts).cloned().collect();
        Ok((outcome.without_invocations(), pending))
    }

    /// Dispatches that cover a nest within the device's limit: the first cell and size of each.
    fn split_grid(&self, extent: [u32; 3], [across, down]: [u32; 2]) -> Vec<([u32; 3], [u32; 3])> {
        let most = self.gpu.0.limits.max_compute_workgroups_per_dimension;
        let spans = |axis: usize, tile: u32| {
            let groups = extent[axis].div_ceil(tile);
            (0..groups)
                .step_by(most as usize)
                .map(move |first| (first * tile, most.min(groups - first)))
        };
        let planes = spans(2, 1).flat_map(|z| spans(1, down).map(move |y| (y, z)));
        planes
            .flat_map(|(y, z)| spans(0, across).map(move |x| ([x.0, y.0, z.0], [x.1, y.1, z.1])))
            .collect()
    }

    /// Submits a job, and waits for it only if it has a value or events to give.
    fn run(
        &self,
        pipeline: &Arc<Pipeline>,
        bindings: &Bindings<'_>,
        options: &RunOptions,
        record: impl FnOnce(&mut Batch<'_>, &mut Bound<'_>) -> Result<Option<(Slice, Type)>, GpuError>,
    ) -> Answer {
        let cancel = &options.cancel;
        let ((value, faults, console), _held) = self.gpu.batch(|batch| {
            let mut bound = pipeline.gather(batch, bindings, options.event_limit)?;
            let value = record(batch, &mut bound)?.map(|(slice, ty)| (batch.read(&slice), ty));
            let faults = bound.slice(Purpose::Faults).map(|faults| batch.read(faults));
            let console =
                bound.slice(Purpose::Console).map(|all| (batch.read(&all.part(0, 4)), all.clone()));
            Ok((value, faults, console))
        })?;
        let mut outcome = Outcome::default();
        if value.is_none() && console.is_none() {
            let pending = faults
                .map(|faults| Pending(Arc::new(Mutex::new(Some((faults, pipeline.clone()))))));
            return Ok((outcome, pending));
        }
        let words = faults.map(|faults| faults.words(cancel)).transpose()?;
        let trap = trap_of(words.and_then(|words| pipeline.faults.read(&words)))?;
        if let Some((value, ty)) = value.filter(|_| trap.is_none()) {
            outcome.values.push(value.wait(cancel, |bytes| repack::value_to_host(bytes, &ty))?);
        }
        if let (Some((cursor, buffer)), Some(table)) = (console, &pipeline.console) {
            let used = 4 * (HEADER_WORDS as u64 + u64::from(cursor.words(cancel)?[0]));
            let (words, _) =
                self.gpu.batch(|batch| Ok(batch.read(&buffer.part(0, used.min(buffer.size)))))?;
            let decoded = decode_console(table, &words.words(cancel)?)
                .map_err(|error| GpuError::Refused(error.to_string()))?;
            (outcome.events, outcome.dropped) = (decoded.events, decoded.dropped);
        }
        if let Some((_, last)) = trap {
            outcome
                .events
                .retain(|event| event.invocation.is_some_and(|[iteration, ..]| iteration <= last));
        }
        outcome.dropped += outcome.events.len().saturating_sub(options.event_limit) as u64;
        outcome.events.truncate(options.event_limit);
        outcome.trap = trap.map(|(trap, _)| trap);
        Ok((outcome, None))
    }
}

type Compute<'p> = (&'p wgpu::ComputePipeline, Option<&'p (wgpu::ComputePipeline, u32)>);

fn compute(pipeline: &Pipeline) -> Result<Compute<'_>, GpuError> {
    match &pipeline.stages {
        Stages::Compute { main, fold } => Ok((main, fold.as_ref())),
        Stages::Fragment(..) => {
            Err(GpuError::Refused("a fragment entry is drawn, not dispatched".to_owned()))
        }
    }
}
