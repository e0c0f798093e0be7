//! The generated bindings of the shaders that the examples use.

/// Kernel functions over a sampled signal.
pub mod signal {
    typeshade::include_shader!("signal");
}

/// A vertex and a fragment entry.
pub mod triangle {
    typeshade::include_shader!("triangle");
}

/// Runs the code in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../docs/running.md")]
struct Manual;
