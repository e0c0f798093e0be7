//! A remedy as a change to the text (Rule 12.1).

use serde::{Deserialize, Serialize};

use crate::{Origin, SourceMap};

/// Text to put into or around a node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    origin: Origin,
    before: String,
    after: String,
    /// How many bytes before the node's end `after` goes.
    from_end: u32,
}

/// Text to insert before a character of the diagnostic's file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Insertion {
    /// The line, from 1.
    pub line: u32,
    /// The column, counted as a [`crate::Location`] counts it.
    pub column: u32,
    /// What to insert.
    pub text: String,
}

impl Edit {
    /// Puts text on both sides of a node.
    pub fn around(origin: Origin, before: &str, after: &str) -> Edit {
        Edit { origin, before: before.into(), after: after.into(), from_end: 0 }
    }

    /// Puts text before the closing bracket of a call.
    pub fn as_last_argument(call: Origin, text: &str) -> Edit {
        Edit { from_end: 1, ..Edit::around(call, "", text) }
    }
}

/// The insertions of some edits, in source order. There are none if any edit is in another file.
pub(crate) fn insertions(
    edits: &[Edit],
    sources: &SourceMap,
    path: &str,
) -> Option<Vec<Insertion>> {
    let mut placed = Vec::new();
    for edit in edits {
        let (file, span) = sources.span(edit.origin).filter(|(file, _)| *file.path == *path)?;
        let texts = [(span.start, &edit.before), (span.end - edit.from_end, &edit.after)];
        placed.extend(texts.into_iter().filter(|(_, text)| !text.is_empty()).map(
            |(offset, text)| {
                let at = file.location(offset);
                Insertion { line: at.line, column: at.column, text: text.clone() }
            },
        ));
    }
    placed.sort_by_key(|insertion| (insertion.line, insertion.column));
    Some(placed)
}
