//! The compiler as WebAssembly, behind the TypeScript of the npm package in `package/`.
//!
//! Data crosses as JSON. A panic or a full stack leaves the instance in no known state, so the
//! TypeScript replaces it after any exception but a `Refusal`.

mod command;
mod compilation;
mod diagnostics;
mod editor;
mod entering;
mod host;
mod options;
mod project;
mod sync;
mod system;

/// Allocating is a fifth of the compiler's work, and the standard allocator is slow in WebAssembly.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
