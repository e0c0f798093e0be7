//! What one `console` call reports.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A method of `console`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "each is named after its method")]
pub enum Method {
    Log,
    Info,
    Debug,
    Warn,
    Error,
    Table,
}

/// Where a call stands in the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The file's path as the host spelled it.
    pub file: Arc<str>,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
}

/// A value as a host sees it. It serialises as plain numbers, lists and objects, with `"NaN"`,
/// `"Infinity"` and `"-Infinity"` for those floats.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An `i32` or an enum member.
    I32(i32),
    /// A `u32`.
    U32(u32),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A label, a filled-in template, or the type of a handle.
    Text(Arc<str>),
    /// A vector, an array, or a matrix as one column-major list.
    List(Vec<Value>),
    /// A struct's fields by their source names, in declaration order.
    Struct(Vec<(Arc<str>, Value)>),
    /// An optional value that is missing. It serialises as `null`.
    Undefined,
}

/// A struct that stands for something else in the source, and is shown as that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wrapper {
    /// A value, and whether it is there (Rule 4.12).
    Optional,
    /// An array, and how many of its elements are in use (Rule 8.24).
    Stack,
    /// The items of a tuple (Rule 4.11).
    Tuple,
}

impl Wrapper {
    /// What the fields of such a struct stand for.
    pub fn shown(self, mut fields: Vec<Value>) -> Value {
        match (self, &mut fields[..]) {
            (Wrapper::Optional, [_, Value::Bool(false)]) => Value::Undefined,
            (Wrapper::Optional, [_, _]) => fields.swap_remove(0),
            (Wrapper::Stack, [Value::List(items), Value::U32(count)]) => {
                items.truncate(*count as usize);
                fields.swap_remove(0)
            }
            _ => Value::List(fields),
        }
    }
}

/// One executed `console` call.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    /// The method called.
    pub method: Method,
    /// The labels and values, in their written positions.
    pub args: Vec<Value>,
    /// The call.
    pub span: Position,
    /// The global invocation id, or the pixel and 0; `None` outside a dispatch or draw.
    pub invocation: Option<[u32; 3]>,
}
