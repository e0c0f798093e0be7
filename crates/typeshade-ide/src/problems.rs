//! Diagnostics at byte spans.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Serialize;
use typeshade::analysis::Span;
use typeshade::{Code, Diagnostic, Severity};

use crate::files::{Files, TextEdit};

/// An error or a warning, as `typeshade check` gives it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The file at fault.
    pub path: PathBuf,
    /// The text at fault.
    pub span: Span,
    /// The permanent code.
    pub code: Code,
    /// Whether it stops the program from compiling.
    pub severity: Severity,
    /// The fault.
    pub message: String,
    /// What to write instead.
    pub remedy: String,
    #[serde(skip)]
    pub(crate) insertions: Vec<TextEdit>,
    #[serde(skip)]
    pub(crate) replacement: Option<Box<str>>,
}

impl Problem {
    /// An error at the top of a file that has no better place.
    pub(crate) fn of_file(path: &Path, code: Code, message: String, remedy: &str) -> Problem {
        Problem {
            path: path.to_owned(),
            span: Span::default(),
            code,
            severity: Severity::Error,
            message,
            remedy: remedy.to_owned(),
            insertions: Vec::new(),
            replacement: None,
        }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// A fault in a module that comes with the compiler goes to the top of the root file.
pub fn problems(files: &Files, root: &Path, diagnostics: &[Diagnostic]) -> Vec<Problem> {
    let mut texts = FxHashMap::default();
    let mut problems = Vec::new();
    for found in diagnostics {
        let path = Path::new(&found.location.file);
        let mut problem = Problem::of_file(root, found.code, found.message.clone(), &found.remedy);
        problem.severity = found.severity;
        match texts.entry(path).or_insert_with(|| files.lines(path)) {
            Some(lines) => {
                let start = lines.offset_of_character(found.location.line, found.location.column);
                let end = lines.offset_of_character(found.end_line, found.end_column);
                let insertions = found.edits.iter().map(|edit| {
                    let at = lines.offset_of_character(edit.line, edit.column);
                    TextEdit::insert(at, edit.text.clone())
                });
                problem.path = path.to_owned();
                problem.span = Span { start, end };
                problem.insertions = insertions.collect();
                problem.replacement = found.replacement.clone();
            }
            None => problem.message = format!("in {}: {}", found.location, found.message),
        }
        problems.push(problem);
    }
    problems
}
