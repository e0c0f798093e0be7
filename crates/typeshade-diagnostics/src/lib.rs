//! Source positions, diagnostic codes and their rendering for TypeShade.
//!
//! Compiler stages never see positions. They point at an [`Origin`] and report a [`Finding`]; only
//! a [`SourceMap`] turns those into a [`Location`] and a [`Diagnostic`]. That is why a new comment
//! invalidates no analysis.

mod code;
mod diagnostic;
mod edit;
mod source;

pub use code::Code;
pub use diagnostic::{Diagnostic, Finding, Severity};
pub use edit::{Edit, Insertion};
pub use source::{Excerpt, FileMap, Location, Origin, SourceFile, SourceMap, Span};
