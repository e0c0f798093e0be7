//! What can be wrong with a program, as data, and its wording (Rule 12.1).
//!
//! The stages record a [`Found`] fault. Each file here is the table of one topic, and no message
//! is built until the fault is shown.

mod calls;
mod classes;
mod declarations;
mod entries;
mod found;
mod gradients;
mod names;
mod numbers;
mod operations;
mod source;
mod statements;
mod suggestion;
mod table;
mod types;
mod writes;

pub use calls::CallFault;
pub use classes::ClassFault;
pub use declarations::{DeclarationFault, Unshareable};
pub use entries::{EntryFault, Forbidden};
pub use found::{Checked, Fault, Found, Reported};
pub use gradients::GradientFault;
pub use names::NameFault;
pub use numbers::NumberFault;
pub use operations::{OperationFault, WantedArgument};
pub use source::SourceFault;
pub use statements::StatementFault;
pub use suggestion::Suggestion;
pub use types::{HostType, TypeFault};
pub use writes::{CopyFault, Original, ReadOnly, Write, WriteFault};
