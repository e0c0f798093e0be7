//! The generated bindings of the shaders that the examples use.

pub mod learning;

/// An image pipeline with histogram equalisation.
pub mod contrast {
    typeshade::include_shader!("contrast");
}

/// Smoothed particle hydrodynamics with a sorted grid.
pub mod droplets {
    typeshade::include_shader!("droplets");
}

/// A fluid by the material point method.
pub mod fluid {
    typeshade::include_shader!("fluid");
}

/// Conjugate gradients on a sparse matrix.
pub mod solver {
    typeshade::include_shader!("solver");
}

/// Waves on a pond, with the gradient for how they start.
pub mod ripples {
    typeshade::include_shader!("ripples");
}

/// A small network that trains itself.
pub mod spirals {
    typeshade::include_shader!("spirals");
}

/// Kernel functions over a sampled signal.
pub mod signal {
    typeshade::include_shader!("signal");
}

/// Particles that one kernel moves and one pipeline draws, with glam's types.
pub mod sparks {
    typeshade::include_shader!("sparks");
}

/// A vertex and a fragment entry.
pub mod triangle {
    typeshade::include_shader!("triangle");
}

/// Runs the code in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../docs/running.md")]
#[doc = include_str!("../../../docs/renderers.md")]
#[doc = include_str!("../../../docs/graphics.md")]
struct Manual;
