//! The vector builder: machine functions in SSA form, over vectors of the target's width.
//!
//! `emit` writes them, and `x86`, `portable` or `wasm` turns them into bytes.

mod builder;
mod dominators;
mod fold;
mod function;
mod op;
mod schedule;
mod tidy;

pub(crate) use self::builder::{Builder, Variable};
pub(crate) use self::function::{Block, Edge, Exit, Function, Inst, Value, number};
pub(crate) use self::op::{Atomic, Callee, Form, Op, Order, Rounding, Sign, Stability, Ty};
