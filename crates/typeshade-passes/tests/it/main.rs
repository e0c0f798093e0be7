//! Each pass on small programs.

mod doubles;
mod evaluation_order;
mod jumps_and_parameters;
mod lowering;
mod places_and_padding;
mod uniformity;
