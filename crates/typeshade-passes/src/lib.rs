//! The rule-numbered passes and analyses over TypeShade IR.
//!
//! Each pass is a plain function from IR to IR, or to an analysis, in a module named for its rule.
//! [`desugar`] runs those that every back end shares, and [`lower_for_wgsl`] those that text needs.
//!
//! The work on one function is a [`Stage`]. A pass over a module finds from the [`Summary`] of each
//! function where it has work, and [`Ask`]s for the stage there. The compiler answers from its
//! queries, and [`Afresh`] simply runs it.

mod compose;
mod composite_conditionals;
mod console_buffer;
mod core_types;
mod desugar;
mod determinism;
pub mod device;
mod doubles;
mod draft;
pub mod draw;
mod edit;
mod evaluation_order;
mod exact;
mod findings;
mod gradient;
mod helpers;
mod instance;
pub mod kernel;
mod labelled_jumps;
mod long_parameter_lists;
mod lower;
mod narrow_lanes;
mod nesting;
mod places;
pub mod probes;
mod references;
mod relink;
mod speller;
mod stage;
pub mod stages;
mod summary;
mod texel_ranges;
mod uniform_padding;
mod uniformity;
mod unspellable;
mod value_range;
mod wgsl_limits;
mod written_parameters;

pub use console_buffer::console_buffer;
pub use core_types::{Target, core_type_inference, specialised_core_types, with_core_types};
pub use desugar::{AskDesugaring, Desugared, FUNCTION_PASSES, FunctionPass, desugar};
pub use determinism::{DeterminismRow, Variation, determinism, exact_determinism};
pub use doubles::emulate_doubles;
pub use exact::Exact;
pub use findings::console::VERTEX_REMEDY;
pub use gradient::{Sample, differentiate, differentiate_and_check};
pub use helpers::{Helper, Spelling};
pub use long_parameter_lists::PARAMETERS;
pub use lower::{AskLowering, LowerOptions, Lowered, lower_for_wgsl};
pub use nesting::{CONSTRUCTOR_LENGTH, EXPRESSION_DEPTH, limit_nesting};
pub use places::{specialise_handles, specialise_places};
pub use stage::{Afresh, Ask, Stage};
pub use summary::{Summarised, Summary, Work};
pub use typeshade_ir::Bound;
pub use uniform_padding::pad_uniforms;
pub use uniformity::uniformity;
pub use value_range::Ranges;
