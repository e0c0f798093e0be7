//! A compiler for TypeShade: TypeScript that starts with `"use typeshade"` and runs as a shader.
//!
//! [`compile`] turns one source into a [`Program`], which holds its WGSL and can give GLSL and
//! reflection. A [`Compiler`] follows imports and recompiles only what an edit touches. The
//! [`runtime`] runs a program on the CPU or the GPU, with the same results.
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

mod compiler;
mod declarations;
mod error;
mod explain;
mod options;
mod program;
mod queries;
pub mod reflect;
pub mod runtime;
mod targets;

pub use compiler::{Compiler, compile};
pub use declarations::type_declarations;
pub use error::CompileError;
pub use explain::{explain, rules};
pub use options::{Console, Level, Options, OutOfRange};
pub use program::Program;
pub use targets::*;
pub use typeshade_console as console;
pub use typeshade_diagnostics::{Code, Diagnostic, Location, Severity};
pub use typeshade_frontend::{Disk, Host, limits};
pub use typeshade_ir as ir;

/// The compiler's stages, for tools that run one alone.
pub mod stages {
    pub use typeshade_frontend::compile_source as front_end;
    pub use typeshade_passes as passes;
    pub use typeshade_wgsl as wgsl;
}
