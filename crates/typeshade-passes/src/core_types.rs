//! Core type inference (Rule 11.20): tags operands with what is known of them beyond their types.
//!
//! One forward walk numbers the values of a function and keeps facts about them. A loop forgets the
//! variables that it writes, except what its header proves of a counter.

mod expression;
mod fact;
mod inference;
mod state;
mod statement;

use std::sync::Arc;

use typeshade_ir::*;

use self::inference::Inference;
pub use self::inference::Target;
use crate::stage::{Afresh, Ask, Stage};

/// Tags the operands of a function (Rule 11.20).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CoreTypes(pub Target);

impl Stage for CoreTypes {
    type Output = Arc<Function>;

    fn run(&self, function: &Arc<Function>) -> Arc<Function> {
        Arc::new(core_type_inference(function, self.0))
    }
}

impl CoreTypes {
    /// The module with the operands of every function tagged.
    pub fn apply(self, module: &Module, stages: &mut impl Ask<CoreTypes>) -> Module {
        let mut tagged = module.clone();
        tagged.functions.values_mut().for_each(|function| *function = stages.ask(&self, function));
        tagged
    }
}

/// The module with the operands of every function tagged.
pub fn with_core_types(module: &Module, target: Target) -> Module {
    CoreTypes(target).apply(module, &mut Afresh)
}

/// The function with its operands tagged.
pub fn core_type_inference(function: &Function, target: Target) -> Function {
    specialised_core_types(function, target, &[])
}

/// The function with its operands tagged, for calls whose arguments have the given tags.
pub fn specialised_core_types(
    function: &Function,
    target: Target,
    arguments: &[Known],
) -> Function {
    let mut inference = Inference::new(function, target);
    inference.parameters(arguments);
    inference.block(&function.body);
    let mut tagged = function.clone();
    for (id, known) in inference.tags {
        let operand = tagged.exprs.alloc(function[function.bare(id)].clone());
        tagged[id].kind = ExprKind::Known(operand, known.into());
    }
    tagged
}
