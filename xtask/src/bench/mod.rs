//! Benchmarks. Each measures us and a peer in turns, within one run, and reports the ratio.

mod compile;
mod cpu;
mod edit;
mod console;
mod gpu;
mod programs;
mod render;
mod timing;

#[derive(clap::Subcommand)]
pub enum Bench {
    /// Cold compiles to WGSL, beside naga.
    Compile(compile::Args),
    /// Compiles after one edit, beside a cold compile.
    Edit(edit::Args),
    /// Kernels on the CPU tier, beside lavapipe and hand-vectorised Rust.
    Cpu(cpu::Args),
    /// Full-screen pictures on the CPU tier, beside lavapipe.
    Render(render::Args),
    /// Decoding a console buffer, beside a stable sort.
    Console(console::Args),
    /// Kernel functions on the GPU, beside hand-written WGSL.
    Gpu(gpu::Args),
}

impl Bench {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Bench::Compile(args) => compile::run(args),
            Bench::Edit(args) => edit::run(args),
            Bench::Cpu(args) => cpu::run(args),
            Bench::Gpu(args) => gpu::run(args),
            Bench::Console(args) => console::run(args),
            Bench::Render(args) => render::run(args),
        }
    }
}
