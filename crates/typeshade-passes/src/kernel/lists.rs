//! Rule 8.23: a list is as long as its pushes, also in a step that is still pushing to it.
//!
//! Every other step is lent just the elements in use. One that pushes is lent the whole capacity and
//! keeps the length in a variable, so it and its callees must go by that variable instead.

use std::sync::Arc;

use typeshade_ir::*;

use super::survey::Variable;
use crate::compose::Composer;
use crate::edit;

/// The variable that holds the length of each list.
pub(super) type Lengths = Vec<(Variable, Arc<Global>)>;

/// Rewrites a function of a desugared module, and adds a copy of each callee that is given a list.
pub(super) fn count_by(module: &mut Module, function: &Function, lengths: &Lengths) -> Function {
    let length_of = |function: &Function, array: ExprId| {
        let whole = Variable::at_root(function, array).filter(|_| function.base(array).is_none());
        lengths.iter().find(|(list, _)| Some(*list) == whole).map(|(_, length)| length)
    };
    let indexes_list = |expr: &Expr| matches!(expr.kind, ExprKind::Index(array, _) if length_of(function, array).is_some());
    let (code, body) = Composer::reopen(function);
    code.rewrite(body, &mut |mut stmt| {
        match &mut stmt.kind {
            &mut StmtKind::Assign(place, None, value) if function.any_expr(place, indexes_list) => {
                code.extend(code.edit(|function| edit::bind_before_store(function, place, value)));
            }
            StmtKind::Log(_, args) => args.iter_mut().for_each(|arg| {
                show_elements_in_use(arg, &|array| {
                    Some(code.global(length_of(function, array)?).copy())
                });
            }),
            _ => {}
        }
        code.extend([stmt]);
    });
    let mut counted = code.finish();
    let mut reached = Vec::new();
    counted.walk_exprs(&counted.body, &mut |id, _| reached.push(id));
    for id in reached {
        let Expr { kind, origin, .. } = counted[id].clone();
        counted[id].kind = match kind {
            ExprKind::Index(array, index) if let Some(length) = length_of(&counted, array) => {
                let bounded = ExprKind::Bounded(index, counted.global(length, origin));
                ExprKind::Index(array, counted.add(bounded, Type::U32, origin))
            }
            ExprKind::Builtin(Builtin::ArrayLength, args)
                if let Some(length) = length_of(&counted, args[0]) =>
            {
                ExprKind::Global(length.clone())
            }
            ExprKind::Call(callee, args) => {
                let params = module.function(callee.id).params.iter().zip(&args);
                let lists = params.filter_map(|(param, arg)| {
                    Some((Variable::Local(*param), length_of(&counted, *arg)?.clone()))
                });
                let lists = lists.collect();
                ExprKind::Call(with_stack(|| specialised(module, callee, &lists)), args)
            }
            _ => continue,
        };
    }
    counted.refresh_effects();
    counted
}

fn specialised(module: &mut Module, callee: Arc<Signature>, lists: &Lengths) -> Arc<Signature> {
    if lists.is_empty() {
        return callee;
    }
    let key: Vec<_> = lists.iter().map(|(param, length)| (param, length.id)).collect();
    let id = FuncId::generated((callee.id, key));
    if !module.functions.contains_key(&id) {
        let original = module.function(callee.id).clone();
        let mut copy = count_by(module, &original, lists);
        copy.signature_mut().id = id;
        module.insert(copy);
    }
    module.function(id).signature.clone()
}

fn show_elements_in_use(arg: &mut LogArg, length_of: &impl Fn(ExprId) -> Option<ExprId>) {
    match arg {
        &mut LogArg::Value(array) if let Some(length) = length_of(array) => {
            *arg = LogArg::List(array, length);
        }
        LogArg::Template(parts) => {
            parts.iter_mut().for_each(|part| show_elements_in_use(part, length_of));
        }
        _ => {}
    }
}
