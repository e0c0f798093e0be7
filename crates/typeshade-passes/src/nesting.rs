//! Keeps a function within the nesting limits of shader compilers (Rule 12.6).
//!
//! Tint stops at 127 levels of statements, counting each `else if`, and at 128 of brackets; naga
//! recurses once for each operand. Long sums and long chains are ordinary input, so they are cut up.

use rustc_hash::FxHashSet;
use typeshade_ir::*;

use crate::{edit, evaluation_order};

/// The depth of expression above which [`limit_nesting`] names a part.
pub const EXPRESSION_DEPTH: u32 = 40;

/// WGSL's limit on the operands of an array's constructor, above which [`limit_nesting`] stores
/// the elements one by one.
pub const CONSTRUCTOR_LENGTH: usize = 2047;

/// How many `if` statements stay nested before the rest of a chain moves out.
const CHAIN_LENGTH: usize = 16;

/// Splits deep expressions into named parts, and long chains of `if` into several short ones.
pub fn limit_nesting(function: &Function) -> Function {
    let mut limited = function.clone();
    walk_statements(&function.body, &mut |stmt| {
        stmt.kind.for_each_expr(|id| {
            cut_expression(&mut limited, *id, true);
        });
    });
    let mut limited = evaluation_order::sequence(limited);
    let mut body = std::mem::take(&mut limited.body);
    cut_chains(&mut limited, &mut body);
    limited.body = body;
    limited
}

/// Returns the depth that is left. A place is never cut, since it may be written.
fn cut_expression(function: &mut Function, id: ExprId, whole: bool) -> u32 {
    let mut operands = Args::new();
    function[id].kind.for_each_operand(|operand| operands.push(*operand));
    let deepest = with_stack(|| {
        operands.into_iter().map(|operand| cut_expression(function, operand, false)).max()
    });
    let depth = 1 + deepest.unwrap_or(0);
    if let ExprKind::Conditional(condition, then, otherwise) = function[id].kind {
        // An `if` could break the uniformity of an arm, and the targets compute both anyway.
        function[id].kind =
            ExprKind::Builtin(Builtin::Select, [otherwise, then, condition][..].into());
    }
    if let ExprKind::Construct(elements) = &mut function[id].kind
        && elements.len() > CONSTRUCTOR_LENGTH
    {
        let elements = std::mem::take(elements);
        store_one_by_one(function, id, &elements);
        return 1;
    }
    if depth < EXPRESSION_DEPTH || whole || function.root(id).is_some() {
        return depth;
    }
    let statement = edit::bind(function, id);
    let value = edit::relocate(function, id);
    function[id].kind = ExprKind::Sequence(vec![statement], value);
    1
}

fn store_one_by_one(function: &mut Function, id: ExprId, elements: &[ExprId]) {
    let Expr { ty, origin, .. } = function[id].clone();
    let array = function.temporary("elements", ty, true);
    let mut block = vec![StmtKind::Let(array, None).at(origin)];
    for (position, element) in (0..).zip(elements) {
        let whole = function.local(array, origin);
        block.push(StmtKind::Assign(function.part(whole, position), None, *element).at(origin));
    }
    function[id].kind = ExprKind::Sequence(block, function.local(array, origin));
}

fn cut_chains(function: &mut Function, block: &mut Block) {
    for stmt in std::mem::take(block) {
        let mut next = Some(stmt);
        while let Some(mut stmt) = next {
            next = cut_chain(function, &mut stmt, block);
            with_stack(|| stmt.kind.for_each_block_mut(|inner| cut_chains(function, inner)));
            block.push(stmt);
        }
    }
}

/// The arm of an `if` that ends in another `if`.
fn chained_arm(stmt: &mut Stmt) -> Option<&mut Block> {
    let StmtKind::If(_, then, otherwise) = &mut stmt.kind else { return None };
    [otherwise, then]
        .into_iter()
        .find(|arm| matches!(arm.last(), Some(Stmt { kind: StmtKind::If(..), .. })))
}

/// Replaces the far end of a long chain by a flag, and returns `if (flag) { the far end }`.
fn cut_chain(function: &mut Function, stmt: &mut Stmt, before: &mut Block) -> Option<Stmt> {
    let mut link = &mut *stmt;
    for _ in 0..CHAIN_LENGTH {
        link = chained_arm(link)?.last_mut()?;
    }
    let origin = link.origin;
    let flag = function.temporary("undecided", Type::BOOL, true);
    let rest = vec![std::mem::replace(link, edit::raise(function, flag, origin))];
    before.push(edit::declare_flag(function, flag, origin));
    widen_scopes(function, stmt, &rest, before);
    Some(edit::when(function, flag, rest, origin))
}

/// Moves the declarations inside `stmt` that `rest` still needs to before it.
fn widen_scopes(function: &mut Function, stmt: &mut Stmt, rest: &[Stmt], before: &mut Block) {
    let mut needed = FxHashSet::default();
    function.walk_exprs(rest, &mut |_, expr| {
        if let ExprKind::Local(local) = expr.kind {
            needed.insert(local);
        }
    });
    walk_statements_mut(std::slice::from_mut(stmt), &mut |stmt| match stmt.kind {
        StmtKind::Let(local, value) if needed.contains(&local) => {
            function[local].mutable = true;
            before.push(StmtKind::Let(local, None).at(stmt.origin));
            let zero = ExprKind::Construct(Args::new());
            let value = value
                .unwrap_or_else(|| function.add(zero, function[local].ty.clone(), stmt.origin));
            *stmt = edit::assign(function, local, value);
        }
        _ => {}
    });
}
