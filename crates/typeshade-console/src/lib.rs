//! Console events of TypeShade programs, and the decoder of the GPU console buffer (Rule 11.9).

mod event;

pub use event::{Event, Method, Position, Value};
