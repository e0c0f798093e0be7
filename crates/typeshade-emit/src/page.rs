//! Text that remembers where each line came from.

use std::fmt::Write;
use std::sync::Arc;

use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::{Literal, Origin, StructType, Type};

use crate::constant::{write_float, write_integer};
use crate::names::Names;
use crate::structs::StructSet;

/// A little less than the usual line, so that the list of lines seldom has to grow.
const BYTES_PER_LINE: usize = 20;

/// Finished text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// The text.
    pub text: String,
    /// The source of each line; [`Origin::GENERATED`] where there is none.
    pub lines: Vec<Origin>,
    /// The first block that is nested deeper than browsers allow, even with its chains cut.
    pub too_deep: Option<Origin>,
}

impl Output {
    /// The error to report if a browser would refuse the text (Rule 12.6).
    pub fn refusal(&self) -> Option<Finding> {
        let message = "statements are nested deeper than a browser's shader compiler allows";
        let remedy = "move the inner ones into a function";
        self.too_deep.map(|origin| Finding::error(Code::LimitExceeded, origin, message, remedy))
    }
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
        let text = String::with_capacity(bytes);
        let lines = Vec::with_capacity(bytes / BYTES_PER_LINE);
        let output = Output { text, lines, too_deep: None };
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
        write_integer(&mut self.output.text, number.into());
    }

    /// Appends a struct's name, and notes that the struct must be declared.
    pub fn struct_name(&mut self, def: &Arc<StructType>) {
        self.structs.add_struct(def);
        self.put(self.names.struct_type(def));
    }

    /// Appends a finite lane. An `i32` or `f32` has no suffix.
    #[inline]
    pub fn literal(&mut self, lane: Literal) {
        match lane {
            Literal::Bool(value) => self.put(if value { "true" } else { "false" }),
            Literal::I32(value) => self.number(value),
            // Large constants are masks and multipliers, which people write in hexadecimal.
            Literal::U32(value @ 0x0100_0000..) if value % 1000 != 0 => {
                _ = write!(self, "{value:#x}u");
            }
            Literal::U32(value) => {
                self.number(value);
                self.put("u");
            }
            Literal::F32(value) => write_float(&mut self.output.text, value),
            Literal::F64(value) => _ = write!(self, "{value:?}lf"),
            Literal::Narrow(..) => self.literal(lane.wide()),
        }
    }

    /// Appends the letters of a swizzle that gives `result`, with their dot.
    #[inline]
    pub fn swizzle(&mut self, lanes: &[u8; 4], result: &Type) {
        self.put(".");
        for lane in &lanes[..result.lanes().map_or(1, |(count, _)| count.into())] {
            self.output.text.push(b"xyzw"[usize::from(*lane)].into());
        }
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
        if !other.text.is_empty() {
            self.separate();
        }
        self.put(&other.text);
        self.output.lines.extend_from_slice(&other.lines);
        self.output.too_deep = self.output.too_deep.or(other.too_deep);
    }
}

/// For declarations, which are too few for formatting to cost much.
impl Write for Page<'_> {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.put(text);
        Ok(())
    }
}
