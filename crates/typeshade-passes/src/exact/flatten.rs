//! Puts the library's short functions in the place of their calls. SwiftShader's time and memory
//! grow with the square of the calls that it inlines, and one sine would make over 500.

use typeshade_ir::*;

use crate::compose::Composer;
use crate::kernel::{Extractor, Variable};

/// The most expressions in a function that is put in place.
const SHORT: usize = 160;

/// A function that has no effects, with no calls of the short functions of `library`.
pub(super) fn flattened(function: &Function, library: &Module) -> Function {
    let (code, body) = Composer::reopen(function);
    code.rewrite(body, &mut |stmt| {
        // A loop's own expressions are evaluated again on each trip.
        if !matches!(stmt.kind, StmtKind::Loop(_)) {
            stmt.kind.for_each_expr(|id| flatten(&code, *id, library));
        }
        code.extend([stmt]);
    });
    code.finish()
}

fn flatten(code: &Composer, id: ExprId, library: &Module) {
    let kind = code.edit(|function| function[id].kind.clone());
    kind.for_each_operand(|operand| flatten(code, *operand, library));
    let ExprKind::Call(callee, args) = kind else { return };
    let Some(callee) = library.functions.get(&callee.id) else { return };
    let Some((constants, result)) = as_formula(callee) else { return };
    let mut copier = Extractor::copying(callee, code);
    for (param, arg) in callee.params.iter().zip(args) {
        let arg = code.term(arg);
        let is_simple = arg.as_local().is_some() || arg.as_literal().is_some();
        let arg = if is_simple { arg } else { code.bind(&callee[*param].name, arg) };
        copier.places.insert(Variable::Local(*param), arg);
    }
    copier.statements(constants);
    copier.term(result).replace(id);
}

/// The declarations and the result of a short function that holds nothing else.
fn as_formula(function: &Function) -> Option<(&[Stmt], ExprId)> {
    let (last, before) = function.body.split_last()?;
    let StmtKind::Return(Some(result)) = last.kind else { return None };
    let mut size = 0;
    function.walk_exprs(&function.body, &mut |_, _| size += 1);
    let only_declares = before.iter().all(|stmt| matches!(stmt.kind, StmtKind::Let(..)));
    (only_declares && size <= SHORT).then_some((before, result))
}
