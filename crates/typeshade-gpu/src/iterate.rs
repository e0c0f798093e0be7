//! The dispatches of one kernel loop.

use typeshade_ir::layout::Rules;
use typeshade_ir::{FuncId, GlobalId, Literal, Module, Origin, Scalar, Type, Value};
use typeshade_passes::device::{BLOCK, Form, Purpose, Request, Shape, launch};
use typeshade_runtime::tree::{self, Tree};
use typeshade_runtime::{Combine, Reduction, RunOptions, encode};

use crate::batch::Batch;
use crate::pipeline::{Bound, Pipeline};
use crate::pool::Slice;
use crate::shaders::{Answer, Values};
use crate::{Bindings, Gpu, GpuError, Shaders};

/// The most iterations in one loop, which leaves room to round up to whole workgroups.
const ITERATION_LIMIT: u32 = 1 << 31;
/// The host folds so many partials sooner than a device starts another dispatch.
const HOST_PARTIALS: u32 = 1024;

/// The iterations of a kernel loop.
#[derive(Debug)]
pub struct Iterations<'a> {
    /// The module that the shaders were made for, or one with a function more.
    pub module: &'a Module,
    /// The function of one iteration, or of one cell of a nest.
    pub function: FuncId,
    /// How they are spread over the device.
    pub shape: Shape,
    /// How many there are, along x, y and z. Only a nest has more than x.
    pub extent: [u32; 3],
    /// What they reduce.
    pub reductions: &'a [Reduction],
    /// The indexings that need no check.
    pub in_range: Vec<(GlobalId, Origin)>,
    /// Whether their events are wanted.
    pub record_console: bool,
    /// If the results are better left on the device, what each reduction starts from. A start stands
    /// in for the identity, so it must not matter how often it is combined.
    pub kept: Option<&'a [Value]>,
}

/// One dispatch, with the fields of its launch struct.
struct Dispatch<'p> {
    pipeline: &'p wgpu::ComputePipeline,
    groups: [u32; 3],
    extent: [u32; 3],
    base: [u32; 3],
    /// Where it reads partials, and where it writes them.
    partials: [u32; 2],
    /// The leaves that each of its partials stands for.
    block: u32,
}

impl Dispatch<'_> {
    /// The partials that it writes.
    fn roots(&self) -> std::ops::Range<u32> {
        self.partials[1]..self.partials[1] + self.extent[0].div_ceil(self.block)
    }
}

impl Shaders {
    /// Runs the iterations of a kernel loop. The outcome's values are the roots of its reductions.
    pub fn iterate(
        &self,
        iterations: Iterations<'_>,
        bindings: &Bindings<'_>,
        options: &RunOptions,
    ) -> Result<Answer, GpuError> {
        let Iterations {
            module,
            function,
            shape,
            extent,
            reductions,
            in_range,
            record_console,
            kept,
        } = iterations;
        let Shape { form, specialisation } = shape;
        let count: u64 = extent.iter().map(|trips| u64::from(*trips)).product();
        GpuError::check(count, ITERATION_LIMIT, || {
            "the number of iterations of a loop".to_owned()
        })?;
        let request = Request {
            in_range,
            record_console,
            specialisation,
            ..self.request(function, form.clone())
        };
        let pipeline = self.pipeline(module, request, bindings)?;
        let starts = kept.filter(|_| pipeline.console.is_none() && !reductions.is_empty());
        let dispatches = plan(self.gpu(), &pipeline, &form, extent, starts.is_some())?;
        let partials =
            pipeline.global_for(Purpose::Partials).map_or(&Type::Void, |partials| &partials.ty);
        let record = |batch: &mut Batch<'_>, bound: &mut Bound<'_>| {
            Ok(record(batch, bound, &dispatches, (reductions, starts), partials))
        };
        let fold = |bytes: &[u8]| {
            fold_on_host(&self.gpu().bytes_to_host(bytes, partials), partials, reductions)
        };
        let roots = starts.and(partials.part(0));
        let values = roots.as_ref().map_or(Values::Read(&fold), Values::Kept);
        self.run(&pipeline, bindings, options, record, values).map(Answer::without_invocations)
    }

    /// Runs the fused iterations of a loop with one running total, which starts at `first`. The
    /// outcome's value is where it ends.
    pub fn scan(
        &self,
        iterations: Iterations<'_>,
        (first, combine): (Literal, Combine),
        bindings: &Bindings<'_>,
        options: &RunOptions,
    ) -> Result<Answer, GpuError> {
        let Iterations {
            module, function, shape: Shape { form, .. }, extent, in_range, kept, ..
        } = iterations;
        GpuError::check(extent[0], ITERATION_LIMIT, || {
            "the number of iterations of a loop".to_owned()
        })?;
        let tiles = extent[0].div_ceil(form.tile()[0]);
        let pipeline =
            self.pipeline(module, Request { in_range, ..self.request(function, form) }, bindings)?;
        let record = |batch: &mut Batch<'_>, bound: &mut Bound<'_>| {
            let (count, run) = pipeline.compute()?;
            let partials = batch.scratch(4 * u64::from(tiles), 0);
            bound.set(Purpose::Partials, partials.clone());
            bound.set_value(batch, Purpose::Launch, &launch(extent, [0; 3], [0; 2], &[]));
            let (group, grid) = (bound.group(batch.gpu), batch.gpu.spill(tiles));
            batch.dispatch(count, &group, grid);
            let end = batch.scan(&partials, first, combine);
            batch.dispatch_all(run.map(|(run, _)| (run, &group, grid)));
            Ok(Some(end))
        };
        let read = |bytes: &[u8]| vec![encode::read_lane(bytes, first.scalar()).into()];
        let ty = Type::Scalar(first.scalar());
        let values = if kept.is_some() { Values::Kept(&ty) } else { Values::Read(&read) };
        self.run(&pipeline, bindings, options, record, values)
    }
}

/// If the roots are `kept`, the dispatches fold all the way to the first partial.
fn plan<'p>(
    gpu: &Gpu,
    pipeline: &'p Pipeline,
    form: &Form,
    extent: [u32; 3],
    kept: bool,
) -> Result<Vec<Dispatch<'p>>, GpuError> {
    let (main, fold) = pipeline.compute()?;
    let [across, down] = form.tile();
    let block = if matches!(form, Form::Shared(..)) { 1 } else { BLOCK };
    let dispatch =
        |base, groups| Dispatch { pipeline: main, groups, extent, base, partials: [0, 0], block };
    if matches!(form, Form::Grid { .. }) {
        let most = gpu.0.limits.max_compute_workgroups_per_dimension;
        let spans = |axis: usize, tile: u32| {
            let groups = extent[axis].div_ceil(tile);
            (0..groups)
                .step_by(most as usize)
                .map(move |first| (first * tile, most.min(groups - first)))
        };
        let planes = spans(2, 1).flat_map(|z| spans(1, down).map(move |y| (y, z)));
        let parts = planes.flat_map(|(y, z)| spans(0, across).map(move |x| (x, y, z)));
        return Ok(parts.map(|(x, y, z)| dispatch([x.0, y.0, z.0], [x.1, y.1, z.1])).collect());
    }
    let next_level = |below: &Dispatch<'p>| {
        let roots = below.roots();
        let (pipeline, tile) = fold?;
        let leaves = roots.end - roots.start;
        let groups = gpu.spill(leaves.div_ceil(*tile));
        // One workgroup has read all of the last level before it writes the root.
        let partials = [roots.start, if kept && leaves <= BLOCK { 0 } else { roots.end }];
        let is_needed = leaves > if kept || below.block == 1 { 1 } else { HOST_PARTIALS };
        is_needed.then_some(Dispatch {
            block: BLOCK,
            pipeline,
            groups,
            extent: [leaves, 1, 1],
            base: [0; 3],
            partials,
        })
    };
    Ok(std::iter::successors(
        Some(dispatch([0; 3], gpu.spill(extent.iter().product::<u32>().div_ceil(across)))),
        next_level,
    )
    .collect())
}

/// Records the dispatches, and gives the last level of partials, if there are any.
fn record(
    batch: &mut Batch<'_>,
    bound: &mut Bound<'_>,
    dispatches: &[Dispatch<'_>],
    (reductions, starts): (&[Reduction], Option<&[Value]>),
    partials: &Type,
) -> Option<Slice> {
    let last_level = dispatches.last().filter(|_| !reductions.is_empty()).map(|last| {
        let stride = u64::from(partials.stride(Rules::Storage));
        let [start, end] = [last.roots().start, last.roots().end].map(|at| u64::from(at) * stride);
        let all = dispatches.iter().map(|it| it.roots().end).max().unwrap_or(0);
        let all = batch.scratch(u64::from(all) * stride, 0);
        bound.set(Purpose::Partials, all.clone());
        all.part(start, end - start)
    });
    let identities: Vec<Value> =
        reductions.iter().map(|reduction| reduction.identity.clone()).collect();
    let group = |Dispatch { extent, base, partials, .. }: &Dispatch<'_>| {
        bound.set_value(
            batch,
            Purpose::Launch,
            &launch(*extent, *base, *partials, starts.unwrap_or(&identities)),
        );
        bound.group(batch.gpu)
    };
    let groups: Vec<_> = dispatches.iter().map(group).collect();
    batch.dispatch_all(
        dispatches
            .iter()
            .zip(&groups)
            .map(|(dispatch, group)| (dispatch.pipeline, group, dispatch.groups)),
    );
    last_level
}

/// Finishes each reduction's tree from one level of partials.
fn fold_on_host(bytes: &[u8], partials: &Type, reductions: &[Reduction]) -> Vec<Value> {
    let stride = partials.stride(Rules::Storage) as usize;
    let mut trees = Tree::for_each_lane(reductions);
    let mut unfed = trees.iter_mut();
    encode::for_each_lane(partials, (0, stride), Rules::Storage, &mut |offset, scalar| {
        let Some(tree) = unfed.next() else { return };
        if (tree.combine, scalar) != (Combine::Add, Scalar::F32) {
            let lanes =
                bytes.chunks(stride).map(|partial| encode::read_lane(&partial[offset..], scalar));
            return lanes.for_each(|lane| tree.push(1, lane));
        }
        // The usual reduction is worth folding as plain floats.
        for partials in bytes.chunks(stride * tree::BLOCK) {
            let mut block = [-0f32; tree::BLOCK];
            for (leaf, partial) in block.iter_mut().zip(partials.chunks(stride)) {
                *leaf = bytemuck::pod_read_unaligned(&partial[offset..][..4]);
            }
            tree.push(2, Literal::F32(tree::fold_block(&block, |a, b| a + b)));
        }
    });
    Tree::roots(reductions, trees)
}
