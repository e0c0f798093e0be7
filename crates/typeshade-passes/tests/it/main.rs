//! Each pass on small programs.

mod console_buffer;
mod determinism;
mod device;
mod doubles;
mod evaluation_order;
mod files;
mod jumps_and_parameters;
mod kernel;
mod lowering;
mod places_and_padding;
mod uniformity;
mod verifier;
