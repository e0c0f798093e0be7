//! Positions as editors count them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A line and a column in UTF-16 code units, both from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// A text with the start of each line. A line ends with LF, CRLF or CR.
#[derive(Clone, Debug)]
pub struct Lines {
    text: Arc<str>,
    starts: Vec<u32>,
}

impl Lines {
    /// Finds the lines of a text.
    pub fn new(text: Arc<str>) -> Lines {
        let bytes = text.as_bytes();
        let ends_line = |at: &usize| {
            bytes[*at] == b'\n' || bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')
        };
        let later = (0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1);
        Lines { starts: std::iter::once(0).chain(later).collect(), text }
    }

    /// The text.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The offset of a line, and its text without the line break. Past the last, it is empty.
    pub fn line(&self, line: u32) -> (u32, &str) {
        let start_of = |line| self.starts.get(line).map_or(self.text.len(), |at| *at as usize);
        let start = start_of(line as usize);
        let text = &self.text[start..start_of((line as usize).saturating_add(1))];
        (start as u32, text.trim_end_matches(['\r', '\n']))
    }

    /// The position of a byte.
    pub fn position(&self, offset: u32) -> Position {
        let line = self.starts.partition_point(|start| *start <= offset) as u32 - 1;
        let (start, text) = self.line(line);
        let before = &text[..text.floor_char_boundary((offset - start) as usize)];
        let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        Position { line, column: units as u32 }
    }

    /// The byte at a position. One past the end of its line, or inside a character, moves back.
    pub fn offset(&self, position: Position) -> u32 {
        let (start, text) = self.line(position.line);
        let mut units = 0;
        let past = text.char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > position.column as usize
        });
        start + past.map_or(text.len(), |(at, _)| at) as u32
    }

    /// The byte at a place as the compiler counts it: from 1, in characters, and after any BOM.
    pub(crate) fn offset_of_character(&self, line: u32, column: u32) -> u32 {
        let (start, text) = self.line(line.saturating_sub(1));
        let marks = usize::from(start == 0 && text.starts_with('\u{feff}'));
        let found = text.char_indices().nth((column as usize + marks).saturating_sub(1));
        start + found.map_or(text.len(), |(at, _)| at) as u32
    }

    /// The line break that the text uses.
    pub(crate) fn line_break(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }
}
