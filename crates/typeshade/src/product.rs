//! The things that are made from a program's IR.

/// What a function is asked about for. Each product lowers it in its own way.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Product {
    Checks,
    #[cfg(feature = "compiler")]
    Wgsl,
    #[cfg(feature = "compiler")]
    Kernel,
    Glsl,
    IrText,
    Report,
}
