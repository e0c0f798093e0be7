//! All that a shader needs to know of one function: its text, or what stands in the way of it.

use std::sync::Arc;

use typeshade_emit::{Builtins, Names};
use typeshade_ir::{Effect, Expr, ExprKind, FuncId, Function, Origin};
use typeshade_passes::Stage;

use crate::functions::{self, Printed};
use crate::refusal::{Capability, Refusal};
use crate::samplers::Samplers;
use crate::{capabilities, limits};

/// Checks and prints one function as GLSL (Rules 10.3 and 10.5).
#[derive(Clone, Debug)]
pub struct GlslText {
    pub(crate) names: Arc<Names>,
    pub(crate) samplers: Arc<Samplers>,
}

/// Versions of a module share both parts for as long as they are equal.
impl PartialEq for GlslText {
    fn eq(&self, other: &GlslText) -> bool {
        Arc::ptr_eq(&self.names, &other.names) && Arc::ptr_eq(&self.samplers, &other.samplers)
    }
}

/// One function as GLSL.
#[derive(Debug)]
pub struct FunctionText {
    pub(crate) id: FuncId,
    pub(crate) function: Arc<Function>,
    /// What its text calls, in order.
    pub(crate) callees: Vec<FuncId>,
    /// If it calls `console`: the same, with what the arguments of those calls do.
    logged_callees: Option<Vec<FuncId>>,
    pub(crate) missing: Vec<(Capability, Origin)>,
    pub(crate) too_large: Option<Refusal>,
    /// Empty if anything is missing or too large.
    pub(crate) printed: Printed,
}

impl FunctionText {
    /// The functions that a shader holds because it holds this one.
    pub(crate) fn reached(&self) -> &[FuncId] {
        self.logged_callees.as_deref().unwrap_or(&self.callees)
    }
}

fn callee(expr: &Expr) -> Option<FuncId> {
    if let ExprKind::Call(callee, _) = &expr.kind { Some(callee.id) } else { None }
}

impl Stage for GlslText {
    type Output = Arc<FunctionText>;

    fn run(&self, function: &Arc<Function>) -> Arc<FunctionText> {
        let mut callees = Vec::new();
        let mut missing = Vec::new();
        let mut too_large = limits::of_declarations(function);
        function.walk_unlogged(&mut |_, expr| {
            callees.extend(callee(expr));
            missing.extend(capabilities::of_expr(expr).map(|capability| (capability, expr.origin)));
            if let (ExprKind::Global(global), None) = (&expr.kind, &too_large) {
                too_large = limits::of_global(global);
            }
        });
        let logged_callees = function.signature.effects.flags.contains(Effect::LOGS).then(|| {
            let mut all = Vec::new();
            function.walk_exprs(&function.body, &mut |_, expr| all.extend(callee(expr)));
            all
        });
        let printed = match missing.is_empty() && too_large.is_none() {
            true => functions::print(function, &self.names, &self.samplers, Builtins::Bounded),
            false => Printed::default(),
        };
        Arc::new(FunctionText {
            id: function.id(),
            function: function.clone(),
            callees,
            logged_callees,
            missing,
            too_large,
            printed,
        })
    }
}
