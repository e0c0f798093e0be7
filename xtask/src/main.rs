//! Development tasks: `cargo xtask --help`.

mod bench;
mod browser;
#[cfg(test)]
mod cycles;
#[cfg(test)]
mod declarations;
#[cfg(test)]
mod everyday;
mod fuzz;
mod goldens;
mod library;
mod npm;
mod playground;
#[cfg(test)]
mod remedies;
mod reqs;
#[cfg(test)]
mod stored;
mod sweep;
mod tree;
mod vscode;
mod wasm_tests;

use clap::Parser;

/// Development tasks.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Compares each golden source's outputs with the stored ones.
    Goldens(goldens::Args),
    /// Builds the IR of the routines that are written in TypeShade.
    Library,
    /// Checks that rules, their tests and the code that cites them agree.
    Reqs,
    /// Compares generated programs across the tiers.
    Fuzz(fuzz::Args),
    /// Compares every builtin, over its whole range, with a reference in doubles.
    Sweep(sweep::Args),
    /// Measures speed, side by side with a peer.
    #[command(subcommand)]
    Bench(bench::Bench),
    /// Hands the goldens to Tint and WebGL2 in Chromium, and compares pictures.
    Browser(browser::Args),
    /// Writes the tarball of the npm package.
    Npm(npm::Args),
    /// Builds the playground and serves it.
    Playground(playground::Args),
    /// Packages the extension for VS Code.
    Vscode(vscode::Args),
    /// Runs the code generator's tests as WebAssembly, in Node.
    WasmTests(wasm_tests::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Goldens(args) => goldens::run(args),
        Task::Library => library::run(),
        Task::Reqs => reqs::run(),
        Task::Fuzz(args) => fuzz::run(args),
        Task::Sweep(args) => sweep::run(args),
        Task::Bench(bench) => bench.run(),
        Task::Browser(args) => browser::run(args),
        Task::Npm(args) => npm::run(args),
        Task::Playground(args) => playground::run(args),
        Task::Vscode(args) => vscode::run(args),
        Task::WasmTests(args) => wasm_tests::run(args),
    }
}
