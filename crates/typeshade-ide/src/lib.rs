//! What an editor asks about TypeShade source. It knows no protocol, and reads files only through
//! the host that it is given.
//!
//! An [`Ide`] holds the open files. Each query takes a path and a byte offset, and gives plain data
//! with byte spans, even while the program has errors. [`Lines`] turns those into UTF-16 positions.
//!
//! ```
//! let source = "'use typeshade'; export function f(v: vec3): f32 { const flat = v.xy; return flat.x; }";
//! let path = std::path::Path::new("main.shade.ts");
//! let mut ide = typeshade_ide::Ide::new(Default::default());
//! ide.set_file(path, source);
//!
//! assert!(ide.check(path).is_empty());
//! let hover = ide.hover(path, source.rfind("flat").unwrap() as u32).unwrap();
//! assert_eq!(hover.code, "const flat: vec2");
//! ```

mod catalog;
mod completion;
mod description;
mod files;
mod fixes;
mod highlighting;
mod hints;
mod hover;
mod ide;
mod imports;
mod layout;
mod lexical;
mod lines;
mod navigation;
mod outline;
mod output;
mod probe;
mod problems;
mod project;
mod references;
mod rename;
mod root;
mod run_comment;
mod running;
mod samples;
mod signature;
mod view;

pub use completion::{Completion, Completions};
pub use files::{FileSpan, TextEdit, is_shader};
pub use fixes::Fix;
pub use highlighting::{Highlight, Kind};
pub use hints::{Hint, HintKind};
pub use hover::Hover;
pub use ide::Ide;
pub use lines::{Lines, Position};
pub use outline::{Export, Item};
pub use output::Language;
pub use problems::Problem;
pub use project::Project;
pub use references::Reference;
pub use rename::FileEdits;
pub use root::Refusal;
pub use running::{Note, Report, Run};
pub use signature::{Signature, SignatureHelp};
pub use typeshade::analysis::Span;
