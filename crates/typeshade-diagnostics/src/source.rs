//! From position-free origins to lines and columns.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Finding};

/// A byte range in a source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// Offset of the first byte.
    pub start: u32,
    /// Offset just past the last byte.
    pub end: u32,
}

/// A syntax node, named without its position so that it survives edits elsewhere in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The declaration that holds the node.
    pub item: u32,
    /// The node's number within that declaration.
    pub node: u32,
}

impl Origin {
    /// The origin of code that the compiler made up.
    pub const GENERATED: Origin = Origin { item: u32::MAX, node: 0 };
}

/// A place in a source file, as people count it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    /// The file's path as the host spelled it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A file's path and text.
#[derive(Debug)]
pub struct SourceFile {
    /// The path as the host spelled it.
    pub path: Arc<str>,
    /// The whole text.
    pub text: Arc<str>,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// Wraps a file. Its lines are only counted once a position is asked for.
    pub fn new(path: Arc<str>, text: Arc<str>) -> Self {
        Self { path, text, line_starts: OnceLock::new() }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |at: &usize| {
                bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
            };
            // A byte order mark takes no column.
            let first =
                self.text.len() - self.text.strip_prefix('\u{feff}').unwrap_or(&self.text).len();
            let later = (0..bytes.len()).filter(ends_line).map(|at| at + 1);
            std::iter::once(first).chain(later).map(|at| at as u32).collect()
        })
    }

    /// The line (from 1) that holds a byte offset, and the text of that line before and from it.
    pub(crate) fn split_line(&self, offset: u32) -> (u32, &str, &str) {
        let starts = self.line_starts();
        let offset = self.text.floor_char_boundary(offset.max(starts[0]) as usize);
        let line = starts.partition_point(|&start| start as usize <= offset);
        let end = starts.get(line).map_or(self.text.len(), |&next| next as usize);
        let after = self.text[offset..end].trim_end_matches(['\r', '\n']);
        (line as u32, &self.text[starts[line - 1] as usize..offset], after)
    }

    /// The line and column of a byte offset.
    pub fn location(&self, offset: u32) -> Location {
        let (line, before, _) = self.split_line(offset);
        Location { file: self.path.to_string(), line, column: before.chars().count() as u32 + 1 }
    }
}

/// The span of every syntax node of one file.
#[derive(Debug)]
pub struct FileMap {
    /// The file.
    pub source: SourceFile,
    /// For each declaration, an offset, and its nodes' spans from there by node number.
    pub items: FxHashMap<u32, (u32, Arc<[Span]>)>,
}

/// The positions of a whole program.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    /// The program's files, the root first.
    pub files: Vec<Arc<FileMap>>,
}

impl SourceMap {
    /// The file and span of a node. Generated code has none.
    pub fn span(&self, origin: Origin) -> Option<(&SourceFile, Span)> {
        self.files.iter().find_map(|file| {
            let (offset, spans) = file.items.get(&origin.item)?;
            let span = spans.get(origin.node as usize)?;
            Some((&file.source, Span { start: offset + span.start, end: offset + span.end }))
        })
    }

    /// Where a node starts. Generated code has no location.
    pub fn locate(&self, origin: Origin) -> Option<Location> {
        self.span(origin).map(|(file, span)| file.location(span.start))
    }

    /// Gives a finding its position. One about generated code goes to the top of the root file.
    pub fn diagnostic(&self, finding: &Finding) -> Diagnostic {
        let unknown = SourceFile::new("".into(), "".into());
        let root = self.files.first().map_or(&unknown, |file| &file.source);
        let (file, span) = self.span(finding.origin).unwrap_or((root, Span::default()));
        let mut diagnostic = Diagnostic::new(finding, file, span);
        if let Some(cause) = finding.cause.and_then(|cause| self.locate(cause)) {
            diagnostic.message =
                diagnostic.message.replace(Finding::CAUSE_LINE, &cause.line.to_string());
        }
        diagnostic
    }
}
