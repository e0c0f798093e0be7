//! Why the GPU cannot record a `console` call (TS8071).

use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::{Contents, Name, Origin, Type};

#[derive(Clone, Debug)]
pub(crate) enum Obstacle {
    /// A vertex entry reaches the call.
    VertexEntry(Name),
    /// An entry that reaches it binds all the storage buffers that it may.
    NoBindingLeft { entry: Name, buffers: usize },
    /// An argument cannot be copied.
    Argument(Type),
}

/// The remedy of the one obstacle that only the text of a shader has, and no run (Rule 11.27).
pub const VERTEX_REMEDY: &str = "Pass the value on and log it in the fragment stage.";

impl Obstacle {
    /// The warning on the call.
    pub fn finding(&self, call: Origin) -> Finding {
        let (reason, remedy) = match self {
            Obstacle::VertexEntry(entry) => (
                format!(
                    "the vertex entry `{entry}` reaches it, and that stage cannot write storage"
                ),
                VERTEX_REMEDY,
            ),
            Obstacle::NoBindingLeft { entry, buffers } => (
                format!(
                    "the entry `{entry}` already binds {buffers} storage buffers, \
                     which leaves no room for the console's"
                ),
                "Merge two of the buffers, or run the entry on the CPU to see its events.",
            ),
            Obstacle::Argument(ty) if ty.contents().contains(Contents::UNSIZED) => (
                format!("its argument of type `{ty}` has no fixed size"),
                "Log its length or single elements.",
            ),
            Obstacle::Argument(ty) => (
                format!("its argument of type `{ty}` is not a value"),
                match ty.contents().contains(Contents::ATOMIC) {
                    true => "Log `atomicLoad` of it.",
                    false => "Log what you read from it.",
                },
            ),
        };
        let message = format!("The GPU cannot record this `console` call: {reason}.");
        Finding::warning(Code::ConsoleNotRecorded, call, message, remedy)
    }
}
