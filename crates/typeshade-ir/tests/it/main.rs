//! Tests of the IR.

mod eval;
