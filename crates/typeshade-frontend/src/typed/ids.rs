//! The names of the parts of one typed tree.

use std::num::NonZeroU32;
use std::ops::Range;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub const fn at(position: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(position as u32))
            }

            #[inline]
            pub fn position(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}

ids! {
    /// An expression. Its operands come before it.
    ExprId,
    VariableId,
    /// The instance's own function, or a copy of a local function or a callback in it.
    FunctionId,
    /// An inference variable: a lane type that the uses of some values decide (Rule 5.1).
    Unknown,
}

impl FunctionId {
    /// The instance's own function.
    pub const MAIN: FunctionId = FunctionId::at(0);
}

macro_rules! runs {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name {
            start: u32,
            end: u32,
        }

        impl $name {
            pub(super) fn new(range: Range<usize>) -> Self {
                Self { start: range.start as u32, end: range.end as u32 }
            }

            pub(super) fn range(self) -> Range<usize> {
                self.start as usize..self.end as usize
            }
        }
    )*};
}

runs! {
    /// A list of expressions.
    Operands,
    /// Statements that run in order.
    Block,
}
