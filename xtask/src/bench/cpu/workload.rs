//! The kernels of the benchmark, and their data.

use anyhow::{Context, Result};
use typeshade::Program;
use typeshade::runtime::{CallableKind, Resident, Runtime};
use typeshade_ir::layout::Rules;
use typeshade_jit::{Jit, JitOptions, Statistics};
use typeshade_runtime::{Job, Resource};

use super::native;

type Arrays = Vec<(&'static str, Vec<f32>)>;

/// A program with a compute entry `main`, and perhaps the same work as a kernel function `kernel`.
pub struct Workload {
    pub name: &'static str,
    pub source: &'static str,
    pub sizes: [u32; 2],
    /// A size at which running takes next to no time.
    pub least_size: u32,
    /// The arrays for a size, the output last.
    pub arrays: fn(usize) -> Arrays,
    workgroups: fn(u32) -> [u32; 3],
    pub native: Option<native::Kernel>,
}

pub fn random(count: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(count as u64);
    (0..count).map(|_| rng.f32()).collect()
}

fn zeros(count: usize) -> (&'static str, Vec<f32>) {
    ("out", vec![0.0; count])
}

macro_rules! workloads {
    ($($name:literal $sizes:expr, $least:literal, $workgroups:expr, $native:expr, $arrays:expr;)*) => {
        [$(Workload {
            name: $name,
            source: include_str!(concat!("../../../kernels/", $name, ".shade.ts")),
            sizes: $sizes,
            least_size: $least,
            arrays: $arrays,
            workgroups: $workgroups,
            native: $native,
        }),*]
    };
}

const LINE: fn(u32) -> [u32; 3] = |n| [n / 64, 1, 1];
const SQUARE: fn(u32) -> [u32; 3] = |n| [n / 16, n / 16, 1];

pub static WORKLOADS: [Workload; 10] = workloads! {
    "saxpy" [1 << 18, 1 << 21], 64, LINE, Some(native::saxpy), |n| vec![("x", random(n)), ("out", random(n))];
    "stencil" [512, 1024], 16, SQUARE, Some(native::stencil), |n| vec![("x", random(n * n)), zeros(n * n)];
    "matmul" [128, 256], 16, SQUARE, Some(native::matmul), |n| vec![("x", random(n * n)), ("y", random(n * n)), zeros(n * n)];
    "mandelbrot" [256, 512], 16, SQUARE, Some(native::mandelbrot), |n| vec![zeros(n * n)];
    "n-body" [1024, 2048], 64, LINE, Some(native::n_body), |n| vec![("x", random(4 * n)), zeros(4 * n)];
    "fft" [1 << 15, 1 << 18], 256, |n| [n / 256, 1, 1], None, |n| vec![("x", random(2 * n)), zeros(2 * n)];
    "histogram" [1 << 18, 1 << 21], 64, LINE, None, |n| vec![("x", random(n)), ("counts", vec![0.0; 256])];
    "path-tracer" [128, 256], 8, |n| [n / 8, n / 8, 1], None, |n| vec![("spheres", random(8 * 12)), zeros(4 * n * n)];
    "noise" [256, 512], 16, SQUARE, None, |n| vec![zeros(n * n)];
    "particles" [1 << 16, 1 << 19], 64, LINE, None, |n| vec![("out", random(8 * n))];
};

/// Arrays that stay on whichever tier uses them, so that no transfer is timed.
pub struct Data<'a> {
    workload: &'a Workload,
    size: u32,
    floats: Vec<(&'static str, Resident<f32>)>,
    counts: Option<Resident<u32>>,
}

impl<'a> Data<'a> {
    pub fn new(workload: &'a Workload, size: u32) -> Self {
        let mut arrays = (workload.arrays)(size as usize);
        let counts =
            arrays.pop_if(|array| array.0 == "counts").map(|array| Resident::zeroed(array.1.len()));
        let floats =
            arrays.into_iter().map(|(name, floats)| (name, Resident::new(&floats))).collect();
        Data { workload, size, floats, counts }
    }

    /// Runs an entry or a kernel function, and waits for it.
    pub fn run(&self, runtime: &Runtime, program: &Program, name: &str) -> Result<()> {
        let callable = program.callable(name)?;
        let mut call = self
            .floats
            .iter()
            .fold(callable.call(runtime), |call, (name, array)| call.arg(name, array));
        if let Some(counts) = &self.counts {
            call = call.arg("counts", counts);
        }
        if callable.inputs().iter().any(|input| input.name == "n") {
            call = call.arg("n", self.size);
        }
        if callable.kind() == CallableKind::Compute {
            call = call.workgroups((self.workload.workgroups)(self.size));
        }
        call.run()?;
        self.counts.iter().try_for_each(Resident::wait)?;
        Ok(self.floats.iter().try_for_each(|(_, array)| array.wait())?)
    }

    pub fn output(&self) -> Result<Vec<f32>> {
        Ok(match &self.counts {
            Some(counts) => counts.read()?.into_iter().map(|count| count as f32).collect(),
            None => self.floats.last().context("a workload has an output")?.1.read()?,
        })
    }
}

/// What the code of a program's entry comes out as.
pub fn statistics(program: &Program, core_type_inference: bool) -> Result<Statistics> {
    let module = program.desugared();
    let globals = || {
        module
            .globals
            .values()
            .map(|declared| &declared.global)
            .filter(|global| global.is_resource())
    };
    let mut memory: Vec<_> = globals()
        .map(|global| vec![0u32; global.ty.layout(Rules::Storage).size as usize / 4])
        .collect();
    let lent = memory.iter_mut().map(|words| Resource::BytesMut(bytemuck::cast_slice_mut(words)));
    let bindings = globals().map(|global| global.id).zip(lent).collect();
    let job = Job::Dispatch { entry: module.exports["main"], workgroups: [1; 3] };
    Ok(Jit::new(module.clone(), JitOptions { core_type_inference, ..JitOptions::default() })
        .compile(&job, &bindings)?)
}
