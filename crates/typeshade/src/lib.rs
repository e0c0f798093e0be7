//! A compiler for TypeShade: TypeScript that starts with `"use typeshade"` and runs as a shader.
//!
//! [`compile`] turns one source into a [`Program`], which holds its WGSL and can give GLSL and
//! reflection. A [`Compiler`] follows imports and recompiles only what an edit touches. The
//! [`runtime`] runs a program on the CPU or the GPU, with the same results.
//!
//! Compiling needs the `compiler` feature. An application that only calls generated bindings can
//! leave it out, since they carry their program as IR.
//!
//! ```
//! let source = r#"
//!     "use typeshade";
//!     export function brighten(color: vec3, gain: f32): vec3 {
//!       return saturate(color * gain);
//!     }
//! "#;
//! let program = typeshade::compile(source, &typeshade::Options::default())?;
//! assert!(program.wgsl().contains("fn brighten("));
//! # Ok::<(), typeshade::CompileError>(())
//! ```

#[cfg(feature = "compiler")]
mod compiler;
#[cfg(feature = "compiler")]
mod declarations;
#[cfg(feature = "compiler")]
mod error;
mod explain;
mod options;
mod product;
mod program;
#[cfg(feature = "compiler")]
mod queries;
pub mod reflect;
pub mod runtime;
#[cfg_attr(not(feature = "compiler"), path = "no_session.rs")]
mod session;
#[cfg(feature = "compiler")]
mod subjects;
mod targets;

#[cfg(feature = "compiler")]
pub use compiler::{Compiler, compile};
#[cfg(feature = "compiler")]
pub use declarations::type_declarations;
#[cfg(feature = "compiler")]
pub use error::CompileError;
pub use explain::{explain, rules};
pub use options::{Console, Level, Options, OutOfRange};
pub use program::Program;
pub use targets::*;
pub use typeshade_console as console;
pub use typeshade_diagnostics::{Code, Diagnostic, Insertion, Location, Severity};
#[cfg(feature = "compiler")]
pub use typeshade_frontend::{Disk, Host, limits};
pub use typeshade_ir as ir;

/// The types and definitions in a file, from [`Compiler::snapshot`].
#[cfg(feature = "compiler")]
pub mod analysis {
    pub use typeshade_diagnostics::Span;
    pub use typeshade_frontend::{
        Cancelled, Definition, Site, Snapshot, Symbol, SymbolKind, Tables, normalised,
        standard_modules, tokens,
    };

    pub use crate::declarations::texture_overloads;
}

/// The compiler's stages, for tools that run one alone.
pub mod stages {
    #[cfg(feature = "compiler")]
    pub use typeshade_frontend::compile_source as front_end;
    pub use typeshade_passes as passes;
    pub use typeshade_runtime as runtime;
    pub use typeshade_wgsl as wgsl;

    #[cfg(feature = "compiler")]
    pub use crate::queries::QUERIES;
}
