//! The rule-numbered passes and analyses over TypeShade IR.
//!
//! Each pass is a plain function from IR to IR, or to an analysis, in a module named for its rule.
//! [`desugar`] runs those that every back end shares, and [`lower_for_wgsl`] those that text needs.

mod composite_conditionals;
mod desugar;
mod edit;
mod evaluation_order;
mod labelled_jumps;
mod lower;
mod nesting;
mod places;
mod uniform_padding;
mod uniformity;
mod written_parameters;

pub use desugar::{FUNCTION_PASSES, FunctionPass, desugar};
pub use lower::{LowerOptions, Lowered, lower_for_wgsl};
pub use nesting::{EXPRESSION_DEPTH, limit_nesting};
pub use places::specialise_places;
pub use uniform_padding::pad_uniforms;
pub use uniformity::uniformity;
