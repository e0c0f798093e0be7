//! The answer of the `lower` query.

use std::sync::Arc;

use smallvec::SmallVec;
use typeshade_diagnostics::Origin;
use typeshade_ir::{ExprId, Function, Global, Gradient, LocalId, Signature};

use super::unit::Unit;
use crate::faults::Write;
use crate::syntax::Decl;
use crate::typed::{self, Budget, Instance};

#[derive(PartialEq, salsa::SalsaValue)]
pub struct Lowered<'db> {
    pub summary: Summary,
    /// It leaves out the statements that have an error.
    pub function: Option<Arc<Function>>,
    /// Whether neither it nor the signature of a callee has an error, so that its IR is whole.
    pub is_sound: bool,
    /// The declaration whose code it is.
    pub text: Option<Decl<'db>>,
    /// Its instance, if `infer` or `check` has anything to tell the linker.
    pub reporting: Option<Instance<'db>>,
    /// What it calls, and where.
    pub calls: SmallVec<[CallSite<'db>; 2]>,
    /// Local functions that it never calls, which are checked but not emitted.
    pub uncalled: Vec<Unit<'db>>,
    pub globals: SmallVec<[Arc<Global>; 1]>,
    pub overrun: Option<Overrun>,
    /// `None` if the checks of flow have nothing to look at.
    pub notes: Option<Box<Notes>>,
    pub differentiation: Option<Box<Differentiation<'db>>>,
}

/// What a unit is to the pass that differentiates (Rule 8.25).
#[derive(PartialEq, salsa::SalsaValue)]
pub enum Differentiation<'db> {
    /// Its body is still to be written.
    Gradient(Gradient),
    /// This is its derivative.
    Rule(Unit<'db>),
    /// No gradient passes through it.
    Stop,
}

impl Lowered<'_> {
    pub(super) fn without_code(summary: Summary) -> Self {
        Lowered {
            summary,
            function: None,
            is_sound: false,
            text: None,
            reporting: None,
            calls: SmallVec::new(),
            uncalled: Vec::new(),
            globals: SmallVec::new(),
            overrun: None,
            notes: None,
            differentiation: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub struct CallSite<'db> {
    pub callee: Unit<'db>,
    pub origin: Origin,
}

/// Where specialising was cut short (Rule 12.8).
#[derive(Clone, Copy, PartialEq)]
pub enum Overrun {
    TooDeep(Origin),
    TooMany(Origin),
}

/// What a caller learns of a unit.
#[derive(Clone, PartialEq)]
pub enum Summary {
    Ready(Callee),
    /// Its signature has a fault, which it reports itself.
    Failed,
    /// It is part of a call cycle.
    Recursive,
    /// It sets off specialisations without end, so its callers give up too.
    Endless,
}

#[derive(Clone, PartialEq)]
pub struct Callee {
    pub signature: Arc<Signature>,
    /// Whether it always returns `this` (Rule 8.10).
    pub is_chainable: bool,
    /// Whether it, or anything that it calls, handles what TypeScript would share.
    pub may_share: bool,
    pub budget: Budget,
}

/// What the source says about a function's IR, for the checks of flow.
#[derive(Default, PartialEq)]
pub struct Notes {
    /// Whether the host may call it.
    pub faces_host: bool,
    /// The locals that the author calls `this`.
    pub receivers: SmallVec<[LocalId; 1]>,
    /// The callees that may share.
    pub sharing_callees: SmallVec<[typeshade_ir::FuncId; 2]>,
    /// The typed places that a callee writes.
    pub written_by_calls: SmallVec<[(typed::ExprId, Write); 1]>,
    pub reference_calls: Vec<ReferenceCall>,
    /// The locals that the author declared without a value.
    pub unassigned: Vec<LocalId>,
    /// The `@out` parameters.
    pub outputs: Vec<LocalId>,
    /// The arguments of `@out` parameters.
    pub assigned: Vec<ExprId>,
    /// The arguments that only hand a variable to a closure, which neither reads nor assigns it.
    pub captured: Vec<ExprId>,
    /// The selectors of the `switch` statements that name every member of an enum.
    pub exhaustive: Vec<ExprId>,
    /// The places of the assignments whose value is used.
    pub valued: Vec<ExprId>,
    /// The values of `new Array(n).fill(object)`.
    pub filled: Vec<ExprId>,
    /// The condition of the loop of each `list.fill(object)`, and its list.
    pub filling: Vec<(ExprId, ExprId)>,
    /// Whether a vector or a matrix is copied out of something into a variable.
    pub copies_lanes: bool,
}

/// A call to which the author passes places.
#[derive(PartialEq)]
pub struct ReferenceCall {
    pub call: ExprId,
    /// The number of its leading operands that are slots or the receiver.
    pub implicit: usize,
    /// The positions of the others that are places.
    pub places: SmallVec<[usize; 2]>,
}

impl Notes {
    /// How the author names a local.
    pub fn author_name<'f>(&self, function: &'f Function, local: LocalId) -> &'f str {
        if self.receivers.contains(&local) { "this" } else { &function[local].name }
    }
}
