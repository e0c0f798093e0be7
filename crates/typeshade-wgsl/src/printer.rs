//! The state of printing one function.

use typeshade_emit::Body;
use typeshade_ir::{ExprId, Type};

use crate::run_time::{Aliases, Delays, Identities};
use crate::spelling;

pub(crate) struct Printer<'a> {
    pub body: Body<'a>,
    pub identities: Identities,
    pub aliases: Aliases,
    /// The operands still to be printed that must become run-time values.
    pub delayed: Vec<ExprId>,
}

impl<'a> Printer<'a> {
    pub fn new(body: Body<'a>) -> Self {
        Printer {
            body,
            identities: Identities::default(),
            aliases: Aliases::default(),
            delayed: Vec::new(),
        }
    }

    pub fn ty(&mut self, ty: &Type) {
        spelling::ty(&mut self.body.page, ty);
    }

    #[inline]
    pub fn delays(&self) -> Delays<'_> {
        Delays { function: self.body.function, ranges: &self.body.ranges, aliases: &self.aliases }
    }
}
