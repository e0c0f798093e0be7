//! Runs every check of one instance.

use typeshade_ir::{Builtin, LogMethod, Role};

use super::{decorators, entries, loops, signatures, switches, visibility, writes};
use crate::faults::{Found, OperationFault, Write};
use crate::infer::{Context, infer};
use crate::resolve::names_of;
use crate::typed::{
    ArrayMethod, ExprKind, Inferred, Instance, Learned, LogArg, Outcome, StmtKind, Tree,
};
use crate::{Db, constants};

#[derive(PartialEq, salsa::SalsaValue)]
pub struct Checks<'db> {
    /// How the host reaches it, as its decorators say.
    pub role: Role,
    pub learned: Vec<Learned<'db>>,
    pub findings: Vec<Found>,
}

/// Checks an instance. Its answer rarely changes, so an edit to a body stops here.
#[salsa::tracked]
pub fn check<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Checks<'db> {
    check_inferred(db, infer(db, instance))
}

/// As [`check`], for tables from anywhere.
pub fn check_inferred<'db>(db: &'db dyn Db, inferred: &Inferred<'db>) -> Checks<'db> {
    let mut cx = Context::new(db);
    let mut learned = Vec::new();
    let mut role = Role::Plain;
    let tree = &inferred.tree;
    if let Some(decl) = inferred.text {
        cx.findings.extend_from_slice(&names_of(db, decl).findings);
        signatures::check(&mut cx, decl, tree);
        role = decorators::role(&mut cx, decl, tree);
        if inferred.outcome != Outcome::Failed {
            role = entries::role(&mut cx, decl, tree).unwrap_or(role);
        }
    }
    constants::check(tree, &mut cx.findings);
    check_expressions(&mut cx, tree, &mut learned);
    for statement in tree.statements() {
        match &statement.kind {
            StmtKind::Loop(repeat) => loops::check(&mut cx, tree, repeat, statement.origin),
            StmtKind::Switch(selector, clauses) => {
                switches::check(&mut cx, tree, *selector, clauses, statement.origin)
            }
            _ => {}
        }
    }
    inferred.hidden_uses.iter().for_each(|used| visibility::check(&mut cx, used));
    Checks { role, learned, findings: cx.findings }
}

fn check_expressions<'db>(cx: &mut Context<'db>, tree: &Tree, learned: &mut Vec<Learned<'db>>) {
    for expr in &tree.exprs {
        match &expr.kind {
            ExprKind::Assign(assignment) => {
                writes::check_assignment(cx, tree, assignment.target, learned)
            }
            ExprKind::Reference(place, mode) => {
                writes::check_reference(cx, tree, *place, *mode, learned)
            }
            ExprKind::Push(array, _) => {
                _ = writes::check_write(cx, tree, *array, Write::Contents, learned)
            }
            ExprKind::ArrayMethod(call) if call.method == ArrayMethod::Fill => {
                _ = writes::check_write(cx, tree, call.array, Write::Contents, learned);
            }
            ExprKind::Builtin(builtin, operands) if Builtin::writes_first_operand(*builtin) => {
                _ = writes::check_write(cx, tree, tree[*operands][0], Write::Contents, learned);
            }
            ExprKind::Log(LogMethod::Table, args) if !matches!(args[..], [LogArg::Value(_)]) => {
                cx.report(expr.origin, OperationFault::TableArguments);
            }
            _ => {}
        }
    }
}
