//! The `lower` query: from a typed tree to IR.
//!
//! It decides no type and finds no fault. It fixes the order of evaluation with temporaries, turns
//! captures into parameters, and writes the loops of array methods. Callees come first, so a call
//! knows which of its arguments are written.

mod array_loops;
mod assignments;
mod calls;
mod captures;
mod composites;
mod expressions;
mod functions;
mod gradients;
mod loops;
mod lowered;
mod lowering;
mod narrow;
mod query;
mod statements;
mod temporaries;
mod unit;

pub use calls::shares_global;
pub use composites::is_object;
pub use lowered::{CallSite, Differentiation, Lowered, Notes, Overrun, ReferenceCall, Summary};
pub use query::{lower, lower_uncached};
pub use unit::{Code, Unit};
