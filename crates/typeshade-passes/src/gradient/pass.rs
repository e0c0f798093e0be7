//! The state of the pass over one module, and what it asks of one derived function.

use rustc_hash::FxHashSet;
use typeshade_diagnostics::Finding;
use typeshade_ir::*;

use crate::compose::{Composer, Term};
use crate::kernel::{Extractor, Variable};

pub(super) type Wanted = OrderedMap<FuncId, Gradient>;

pub(super) struct Pass<'m> {
    pub module: &'m mut Module,
    /// A gradient leaves `wanted` once it is written.
    pub derivatives: Derivatives,
    pub out_of_range: OutOfRange,
    /// The functions that some gradient passes through.
    pub read_again: FxHashSet<FuncId>,
    /// The gradients being written.
    pub open: Vec<FuncId>,
    pub findings: Vec<Finding>,
}

/// What a derived function is to compute.
pub(super) struct Goal<'a> {
    /// The function to differentiate, whose parameters the derived one starts with.
    pub of: FuncId,
    pub varied: Vec<LocalId>,
    /// The gradient of its result.
    pub seed: Term<'a>,
    /// The arrays that take the gradients. Without them, those are the result.
    pub outputs: Vec<Term<'a>>,
    /// Whether it also stands for a call of the function, with that call's traps.
    pub is_call: bool,
    pub is_read_again: bool,
}

/// The function with a body, and nothing else of what was written on the way.
pub(super) fn compact(code: Composer, body: &[Stmt]) -> Function {
    let draft = code.finish_keeping_all();
    let mut function = Function::new(draft.id(), "", Type::Void, draft.origin);
    function.signature = draft.signature.clone();
    function.role = draft.role.clone();
    function.params =
        draft.params.iter().map(|it| function.locals.alloc(draft[*it].clone())).collect();
    let params = function.params.clone();
    let code = Composer::over(function);
    let mut extractor = Extractor::copying(&draft, &code);
    let own = draft.params.iter().zip(params);
    extractor.places.extend(own.map(|(old, new)| (Variable::Local(*old), code.local(new))));
    extractor.statements(body);
    drop(extractor);
    code.finish()
}
