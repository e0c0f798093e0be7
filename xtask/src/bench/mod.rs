//! Benchmarks. Each measures us and a peer in turns, within one run, and reports the ratio.

mod algorithms;
mod call;
mod compile;
mod console;
mod cpu;
mod edit;
mod glsl;
mod gpu;
mod gradients;
mod growth;
mod kernels;
mod lsp;
mod mesh;
mod node_compile;
mod programs;
mod render;
mod timing;
mod wasm;

#[derive(clap::Subcommand)]
pub enum Bench {
    /// Cold compiles to WGSL, beside naga.
    Compile(compile::Args),
    /// Compiles after one edit, beside a cold compile.
    Edit(edit::Args),
    /// Each feature at two sizes, on every stage from source to result.
    Growth(growth::Args),
    /// Printing GLSL, beside printing WGSL.
    Glsl,
    /// Kernels on the CPU tier, beside ISPC.
    Cpu(cpu::Args),
    /// Full-screen pictures on the CPU tier, beside lavapipe.
    Render(render::Args),
    /// Decoding a console buffer, beside a stable sort.
    Console(console::Args),
    /// Kernels on the GPU tier, beside PyTorch and CUDA.
    Gpu(gpu::Args),
    /// Stencils, scans, sorts and scatters, beside PyTorch and CUDA.
    Algorithms(algorithms::Args),
    /// A loss with its gradient, beside the loss alone, PyTorch and JAX.
    Grad(gradients::Args),
    /// Builtins that keep their bounds on the GPU, beside the driver's own.
    Builtins,
    /// A warm typed call of a tiny function, beside a native call.
    Call(call::Args),
    /// Diagnostics after each keystroke, beside tsserver.
    Lsp(lsp::Args),
    /// Kernels as WebAssembly in Node, beside plain JavaScript.
    Wasm(wasm::Args),
    /// Compiling in Node, beside TypeGPU.
    NodeCompile(node_compile::Args),
}

impl Bench {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Bench::Compile(args) => compile::run(args),
            Bench::Edit(args) => edit::run(args),
            Bench::Growth(args) => growth::run(args),
            Bench::Glsl => glsl::run(),
            Bench::Cpu(args) => cpu::run(args),
            Bench::Gpu(args) => gpu::run(args),
            Bench::Algorithms(args) => algorithms::run(args),
            Bench::Grad(args) => gradients::run(args),
            Bench::Builtins => gpu::builtins::run(),
            Bench::Call(args) => call::run(args),
            Bench::Lsp(args) => lsp::run(args),
            Bench::Wasm(args) => wasm::run(args),
            Bench::NodeCompile(args) => node_compile::run(args),
            Bench::Console(args) => console::run(args),
            Bench::Render(args) => render::run(args),
        }
    }
}
