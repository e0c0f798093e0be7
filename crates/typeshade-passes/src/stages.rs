//! Every [`Stage`](crate::Stage) of this crate.

pub use crate::console_buffer::ConsoleBuffer;
pub use crate::core_types::CoreTypes;
pub use crate::desugar::{
    CompositeConditionals, EvaluationOrder, LabelledJumps, WrittenParameters,
};
pub use crate::determinism::Determinism;
pub use crate::doubles::Doubles;
pub use crate::exact::Exact;
pub use crate::kernel::{KernelProof, KernelSplit};
pub use crate::places::Places;
pub use crate::relink::Relink;
pub use crate::texel_ranges::TexelRanges;
pub use crate::uniform_padding::UniformPadding;
pub use crate::uniformity::Uniformity;
