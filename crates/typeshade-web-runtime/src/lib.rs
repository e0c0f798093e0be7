//! The WebAssembly module behind `typeshade-rs/runtime`: calls stored programs with JavaScript values.
//!
//! It has no parser. The TypeScript around it, in `typeshade-web/package/src/runtime`, runs one
//! task at a time. On any other target the crate is empty.

#![cfg(target_family = "wasm")]

mod argument;
mod device;
mod draw_options;
mod drawing;
mod failure;
mod filling;
mod host;
mod image;
mod inputs;
mod js;
mod logs;
mod program;
mod reading;
mod resident;
mod task;
mod view;
mod writing;
