//! The generated bindings of the shaders that the examples use.

/// Kernel functions over a sampled signal.
pub mod signal {
    typeshade::include_shader!("signal");
}

/// A vertex and a fragment entry.
pub mod triangle {
    typeshade::include_shader!("triangle");
}
