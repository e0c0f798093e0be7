//! Works out constant operations, and finds the constants that no operation can take (Rule 7.4).

mod evaluate;
mod rules;

pub use evaluate::{by_squaring, evaluate, is_exact};
pub use rules::{check, missing_element};
