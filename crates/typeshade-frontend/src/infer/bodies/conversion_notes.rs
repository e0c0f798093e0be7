//! Where a number may need converting once its type is solved (Rule 5.1).

use typeshade_ir::Scalar;

use crate::typed::{ExprId, Unknown};

/// The type of a number on one side of a conversion.
#[derive(Clone, Copy)]
pub enum Side {
    Like(Unknown),
    Declared(Scalar),
    /// Its own if that is an integer, and else `i32`.
    Integer,
}

#[derive(Clone, Copy)]
pub struct Conversion {
    pub node: ExprId,
    /// The last node that there was when it was noted.
    pub made_at: ExprId,
    pub from: Side,
    pub to: Side,
}
