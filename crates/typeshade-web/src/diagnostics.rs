//! Diagnostics as JavaScript gets them.

use serde::Serialize;
use typeshade::{Code, CompileError, Diagnostic, Program};
use typeshade_diagnostics::{Finding, Origin, SourceFile, Span};
use wasm_bindgen::prelude::*;

use crate::entering::json;

/// The form that `--format json` prints, and the text that people read.
#[derive(Serialize)]
pub struct Rendered<'a> {
    #[serde(flatten)]
    diagnostic: &'a Diagnostic,
    rendered: String,
}

impl<'a> Rendered<'a> {
    pub fn new(diagnostic: &'a Diagnostic) -> Self {
        Rendered { diagnostic, rendered: diagnostic.to_string() }
    }

    pub fn all(compiled: &'a Result<Program, CompileError>) -> Vec<Self> {
        let found = compiled.as_ref().map_or_else(CompileError::diagnostics, Program::warnings);
        found.iter().map(Rendered::new).collect()
    }
}

/// The diagnostic for a program that filled the engine's own stack, which no module can enlarge.
#[wasm_bindgen(js_name = tooDeep)]
pub fn too_deep(path: &str, source: &str) -> String {
    let finding = Finding::error(
        Code::LimitExceeded,
        Origin::GENERATED,
        "the program nests too deeply for the stack of this JavaScript engine",
        "split its longest expression or chain of calls, or use the native `typeshade` command",
    );
    let file = SourceFile::new(path.into(), source.into());
    json(&Rendered::new(&Diagnostic::new(&finding, &file, Span::default())))
}
