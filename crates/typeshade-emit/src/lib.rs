//! Naming and statement printing shared by the TypeShade text emitters (Rule 11.1).
//!
//! A target supplies its words as a [`Lexicon`] and its syntax as a [`Dialect`]. Nothing here knows
//! of TypeScript, and all of it expects IR without sugar.

mod binding;
mod constant;
mod helpers;
mod names;
mod naming;
mod page;
mod scope;
mod statements;
mod structs;

pub use binding::Binding;
pub use constant::{constant_value, folded, is_short_shift};
pub use helpers::{Builtins, HelperSet, HelperTexts};
pub use names::{Lexicon, Names, Words, words};
pub use naming::Naming;
pub use page::{Output, Page};
pub use statements::{Body, Dialect, Nesting, print_within_limits};
pub use structs::StructSet;
