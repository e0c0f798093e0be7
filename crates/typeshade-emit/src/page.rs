//! Text that remembers where each line came from.

use std::sync::Arc;

use typeshade_ir::{Origin, StructType};

use crate::{Names, StructSet};

/// Finished text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// The text.
    pub text: String,
    /// The source of each line; [`Origin::GENERATED`] where there is none.
    pub lines: Vec<Origin>,
}

/// Text being written. Line breaks come only from [`Page::end_line`].
#[derive(Debug)]
pub struct Page<'a> {
    /// The text so far.
    pub output: Output,
    /// The module's names.
    pub names: &'a Names,
    /// The structs that the text names.
    pub structs: StructSet,
    /// How many levels new lines are indented.
    pub indent: usize,
}

impl<'a> Page<'a> {
    /// An empty page with room for so many bytes.
    pub fn new(names: &'a Names, bytes: usize) -> Self {
        let output =
            Output { text: String::with_capacity(bytes), lines: Vec::with_capacity(bytes / 24) };
        Page { output, names, structs: StructSet::default(), indent: 0 }
    }

    /// Appends text.
    #[inline]
    pub fn put(&mut self, text: &str) {
        self.output.text.push_str(text);
    }

    /// Appends several pieces of text.
    #[inline]
    pub fn put_all<const N: usize>(&mut self, pieces: [&str; N]) {
        pieces.into_iter().for_each(|piece| self.put(piece));
    }

    /// Appends a whole number.
    #[inline]
    pub fn number(&mut self, number: impl Into<i64>) {
        crate::write_integer(&mut self.output.text, number.into());
    }

    /// Appends a struct's name, and notes that the struct must be declared.
    pub fn struct_name(&mut self, def: &Arc<StructType>) {
        self.structs.add_struct(def);
        self.put(self.names.struct_type(def));
    }

    /// Appends the letters of a swizzle, with their dot.
    #[inline]
    pub fn swizzle(&mut self, lanes: &[u8]) {
        self.put(".");
        lanes.iter().for_each(|lane| self.output.text.push(b"xyzw"[usize::from(*lane)].into()));
    }

    /// Indents a new line.
    #[inline]
    pub fn start_line(&mut self) {
        (0..self.indent).for_each(|_| self.put("  "));
    }

    /// Ends the line.
    #[inline]
    pub fn end_line(&mut self, origin: Origin) {
        self.output.text.push('\n');
        self.output.lines.push(origin);
    }

    /// Appends whole lines of fixed text.
    pub fn lines(&mut self, text: &str, origin: Origin) {
        for line in text.lines() {
            self.start_line();
            self.put(line);
            self.end_line(origin);
        }
    }

    /// Leaves one empty line, unless the page is empty or already ends in one.
    pub fn separate(&mut self) {
        if !self.output.text.is_empty() && !self.output.text.ends_with("\n\n") {
            self.end_line(Origin::GENERATED);
        }
    }

    /// Appends finished text, after an empty line.
    pub fn paragraph(&mut self, other: &Output) {
        self.separate();
        self.put(&other.text);
        self.output.lines.extend_from_slice(&other.lines);
    }
}

/// For declarations, which are too few for formatting to cost much.
impl std::fmt::Write for Page<'_> {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.put(text);
        Ok(())
    }
}
