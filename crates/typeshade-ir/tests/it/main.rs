//! Tests of the IR.

mod eval;
mod text;
