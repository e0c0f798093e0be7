//! From position-free origins to lines and columns.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A byte range in a source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Span {
    /// Offset of the first byte.
    pub start: u32,
    /// Offset just past the last byte.
    pub end: u32,
}

impl Span {
    /// Its bytes, to index a text with.
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether a cursor at an offset is in it or at either end.
    pub fn touches(self, offset: u32) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    /// The smallest span that holds both.
    pub fn joined(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The same bytes, after so many have been put before them.
    pub fn shifted(self, by: u32) -> Span {
        Span { start: self.start + by, end: self.end + by }
    }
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
    /// The whole text; empty if only [`Excerpt`]s are kept.
    pub text: Arc<str>,
    line_starts: OnceLock<Vec<u32>>,
    /// What is left of a file that is kept without its text, by offset and then length.
    excerpts: Vec<Excerpt>,
}

/// What is kept of a syntax node when its file is not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// The offset of its first byte.
    pub start: u32,
    /// The line on which it starts, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
    /// Its text, if anything quotes it; else empty.
    pub text: String,
}

impl SourceFile {
    /// Wraps a file. Its lines are only counted once a position is asked for.
    pub fn new(path: Arc<str>, text: Arc<str>) -> Self {
        Self { path, text, line_starts: OnceLock::new(), excerpts: Vec::new() }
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

    /// The longest of the last excerpts to start at or before an offset.
    fn excerpt_at(&self, offset: u32) -> Option<&Excerpt> {
        self.excerpts[..self.excerpts.partition_point(|excerpt| excerpt.start <= offset)].last()
    }

    /// The line and column of a byte offset.
    pub fn location(&self, offset: u32) -> Location {
        let file = self.path.to_string();
        if let Some(&Excerpt { line, column, .. }) = self.excerpt_at(offset) {
            return Location { file, line, column };
        }
        let (line, before, _) = self.split_line(offset);
        Location { file, line, column: before.chars().count() as u32 + 1 }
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

impl FileMap {
    /// The span of a node, if it is in this file.
    pub fn span(&self, origin: Origin) -> Option<Span> {
        let (offset, spans) = self.items.get(&origin.item)?;
        Some(spans.get(origin.node as usize)?.shifted(*offset))
    }

    /// A file without its text. Each excerpt is node 0 of the declaration that it is paired with.
    pub fn of_excerpts(path: Arc<str>, excerpts: Vec<(u32, Excerpt)>) -> FileMap {
        let item = |(item, excerpt): &(u32, Excerpt)| {
            let end = excerpt.start.saturating_add(excerpt.text.len() as u32);
            (*item, (0, Arc::from([Span { start: excerpt.start, end }])))
        };
        let items = excerpts.iter().map(item).collect();
        let mut excerpts: Vec<_> = excerpts.into_iter().map(|(_, excerpt)| excerpt).collect();
        excerpts.sort_by_key(|excerpt| (excerpt.start, excerpt.text.len()));
        FileMap { source: SourceFile { excerpts, ..SourceFile::new(path, "".into()) }, items }
    }
}

/// The positions of a whole program.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    /// The program's files, the root first.
    pub files: Vec<Arc<FileMap>>,
}

impl SourceMap {
    /// The path of the functions that stand for some operators and methods.
    pub const PRELUDE: &str = "typeshade/prelude";

    /// The file and span of a node. Generated code has none.
    pub fn span(&self, origin: Origin) -> Option<(&SourceFile, Span)> {
        self.files.iter().find_map(|file| Some((&file.source, file.span(origin)?)))
    }

    /// Where a node starts. Generated code has no location.
    pub fn locate(&self, origin: Origin) -> Option<Location> {
        self.span(origin).map(|(file, span)| file.location(span.start))
    }

    /// The source text of a node, if it is known.
    pub fn text(&self, origin: Origin) -> Option<&str> {
        let (file, span) = self.span(origin)?;
        match file.excerpt_at(span.start) {
            Some(excerpt) => excerpt.text.get(..(span.end - span.start) as usize),
            None => file.text.get(span.start as usize..span.end as usize),
        }
    }

    /// The line above the one on which a node starts.
    pub fn line_before(&self, origin: Origin) -> Option<&str> {
        let (file, span) = self.span(origin).filter(|(file, _)| !file.text.is_empty())?;
        let line = file.split_line(span.start).0 as usize;
        Some(file.split_line(file.line_starts()[line.checked_sub(2)?]).2)
    }

    /// Whether a node is the compiler's own, from [`SourceMap::PRELUDE`].
    pub fn is_in_prelude(&self, origin: Origin) -> bool {
        self.span(origin).is_some_and(|(file, _)| &*file.path == Self::PRELUDE)
    }
}
