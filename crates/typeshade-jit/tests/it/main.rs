//! Small programs, run on the oracle and as generated code of every width.

mod builtins;
mod compute;
mod core_types;
mod draws;
mod generated;
mod generated_loops;
mod history;
mod limits;
mod loops;
#[cfg(target_arch = "wasm32")]
mod node;
mod rounding;
mod soundness;
mod support;
mod textures;
mod traps;
#[cfg(target_arch = "wasm32")]
mod webassembly;
