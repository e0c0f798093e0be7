//! What the host must know to read a console buffer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Method, Position, Wrapper};

/// The words that start a record: the site's number and the invocation's x, y and z.
pub const RECORD_HEADER_WORDS: u32 = 4;

/// The slot of the console buffer and the calls that write to it (Rule 6.11).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SiteTable {
    /// The buffer's bind group.
    pub group: u32,
    /// Its binding within the group.
    pub binding: u32,
    /// The recorded calls, by site number.
    pub sites: Vec<Site>,
}

/// One recorded `console` call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// The method called.
    pub method: Method,
    /// The call.
    pub span: Position,
    /// Its arguments, in their written positions.
    pub args: Vec<SiteArg>,
    /// The length of its whole record.
    pub words: u32,
}

/// An argument of a recorded call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SiteArg {
    /// Text that takes no room in the record.
    Label(Arc<str>),
    /// A value in the record.
    Value(Shape),
    /// Labels and values that arrive joined into one text.
    Template(Vec<SiteArg>),
}

/// How the words of a value are read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// One word, 0 or 1.
    Bool,
    /// One word.
    I32,
    /// One word.
    U32,
    /// One word.
    F32,
    /// Two `f32` whose sum is the value.
    F64,
    /// The two words of a double, the low one first. Only the runtime's own shaders record these.
    NativeF64,
    /// So many values of one shape: a vector, a matrix or an array.
    List(u32, Box<Shape>),
    /// Fields by their source names.
    Struct(Vec<(Arc<str>, Shape)>),
    /// The fields of an optional value, a stack or a tuple.
    Wrapped(Wrapper, Vec<Shape>),
}

fn total(counts: impl Iterator<Item = u32>) -> u32 {
    counts.fold(0, u32::saturating_add)
}

impl Shape {
    /// The words that a value takes, at most `u32::MAX`.
    pub fn words(&self) -> u32 {
        match self {
            Shape::Bool | Shape::I32 | Shape::U32 | Shape::F32 => 1,
            Shape::F64 | Shape::NativeF64 => 2,
            Shape::List(length, element) => element.words().saturating_mul(*length),
            Shape::Struct(fields) => total(fields.iter().map(|(_, field)| field.words())),
            Shape::Wrapped(_, fields) => total(fields.iter().map(Shape::words)),
        }
    }
}

impl SiteArg {
    fn words(&self) -> u32 {
        match self {
            SiteArg::Label(_) => 0,
            SiteArg::Value(shape) => shape.words(),
            SiteArg::Template(parts) => total(parts.iter().map(SiteArg::words)),
        }
    }
}

impl Site {
    /// A site, with the record length that its arguments need.
    pub fn new(method: Method, span: Position, args: Vec<SiteArg>) -> Site {
        Site { method, span, words: Site::words_for(&args), args }
    }

    pub(crate) fn words_for(args: &[SiteArg]) -> u32 {
        total(args.iter().map(SiteArg::words)).saturating_add(RECORD_HEADER_WORDS)
    }
}
