//! What is reported, before and after it has a position.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

use crate::edit::insertions;
use crate::{Code, Edit, Insertion, Location, Origin, SourceFile, SourceMap, Span};

/// Characters of a long line that an excerpt keeps on each side of the fault's start.
const EXCERPT_REACH: usize = 200;

/// Whether a diagnostic withholds the output (Rule 12.3).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The program is refused.
    Error,
    /// The program compiles.
    Warning,
}

/// A fault and its remedy, tied to a syntax node (Rule 12.1).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    /// The permanent code.
    pub code: Code,
    /// Whether it withholds the output.
    pub severity: Severity,
    /// The node at fault.
    pub origin: Origin,
    /// A second node, whose line replaces [`Finding::CAUSE_LINE`] in the message.
    pub cause: Option<Origin>,
    /// The fault, in the author's names.
    pub message: String,
    /// What to write instead.
    pub remedy: String,
    /// The remedy as changes to the text, if it is that simple.
    pub edits: Vec<Edit>,
    /// The name that was probably meant, if the fault is an unknown one.
    pub replacement: Option<Box<str>>,
}

impl Finding {
    /// Stands in a message for the line of the finding's cause.
    pub const CAUSE_LINE: &str = "{line}";

    /// Whether it stops the program from compiling.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// An error.
    pub fn error(
        code: Code,
        origin: Origin,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self {
            code,
            severity: Severity::Error,
            origin,
            cause: None,
            message: message.into(),
            remedy: remedy.into(),
            edits: Vec::new(),
            replacement: None,
        }
    }

    /// A warning.
    pub fn warning(
        code: Code,
        origin: Origin,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, origin, message, remedy) }
    }

    /// Names the node whose line the message gives.
    pub fn caused_by(self, cause: Origin) -> Self {
        Self { cause: Some(cause), ..self }
    }
}

/// A fault at a position, as plain data.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The permanent code.
    pub code: Code,
    /// Whether it withholds the output.
    pub severity: Severity,
    /// The fault, in the author's names.
    pub message: String,
    /// What to write instead.
    pub remedy: String,
    /// The remedy as insertions, in source order, if it is that simple. They apply together.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Insertion>,
    /// The name that was probably meant, if the fault is an unknown one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replacement: Option<Box<str>>,
    /// Where the fault starts.
    #[serde(flatten)]
    pub location: Location,
    /// The line on which the fault ends.
    pub end_line: u32,
    /// The column just past the fault.
    pub end_column: u32,
    /// The fault's first line: the text before it, of it, and after it.
    pub excerpt: [String; 3],
}

impl Diagnostic {
    /// Places a finding at a span.
    pub fn new(finding: &Finding, file: &SourceFile, span: Span) -> Self {
        let location = file.location(span.start);
        let (_, before, rest) = file.split_line(span.start);
        // A file that is kept without its text still shows the column.
        let blanks = " ".repeat((location.column as usize).saturating_sub(1).min(EXCERPT_REACH));
        let before = if before.is_empty() { &blanks } else { before };
        let before =
            &before[before.char_indices().nth_back(EXCERPT_REACH).map_or(0, |(at, _)| at)..];
        let rest = &rest[..rest.char_indices().nth(EXCERPT_REACH).map_or(rest.len(), |(at, _)| at)];
        let (fault, after) =
            rest.split_at(rest.floor_char_boundary(span.end.saturating_sub(span.start) as usize));
        let end = file.location(span.end.max(span.start));
        Self {
            code: finding.code,
            severity: finding.severity,
            message: finding.message.clone(),
            remedy: finding.remedy.clone(),
            edits: Vec::new(),
            replacement: finding.replacement.clone(),
            location,
            end_line: end.line,
            end_column: end.column,
            excerpt: [before, fault, after].map(str::to_owned),
        }
    }

    /// Whether the program is refused because of it.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message with its source excerpt and remedy, optionally with terminal colours.
    pub fn render(&self, colour: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let [before, fault, _] = &self.excerpt;
        let snippet = Snippet::source(self.excerpt.concat())
            .path(self.location.file.as_str())
            .line_start(self.location.line as usize)
            .annotation(AnnotationKind::Primary.span(before.len()..before.len() + fault.len()));
        let report = level
            .primary_title(self.message.as_str())
            .id(self.code.to_string())
            .element(snippet)
            .element(Level::HELP.message(self.remedy.as_str()));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[report])
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl SourceMap {
    /// Gives a finding its position. One about generated code goes to the top of the root file.
    pub fn diagnostic(&self, finding: &Finding) -> Diagnostic {
        let unknown = SourceFile::new("".into(), "".into());
        let root = self.files.first().map_or(&unknown, |file| &file.source);
        let (file, span) = self.span(finding.origin).unwrap_or((root, Span::default()));
        let mut diagnostic = Diagnostic::new(finding, file, span);
        diagnostic.edits = insertions(&finding.edits, self, &file.path).unwrap_or_default();
        if let Some(cause) = finding.cause.and_then(|cause| self.locate(cause)) {
            diagnostic.message =
                diagnostic.message.replace(Finding::CAUSE_LINE, &cause.line.to_string());
        }
        diagnostic
    }
}
