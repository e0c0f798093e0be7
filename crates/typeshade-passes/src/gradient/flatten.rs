//! Brings a function into the form that a sweep reads.
//!
//! What writes anything is in place, so expressions only compute. Statements are declarations,
//! stores, logs, pushes, branches, and the two kinds of loop that [`jumps`] leaves.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

use super::builtins::moves_bits;
use super::pass::Pass;
use super::{extremes, jumps};
use crate::compose::Composer;
use crate::evaluation_order::sequence_block;
use crate::findings::gradients::Obstacle;
use crate::kernel::{Inliner, MOST_EXPRESSIONS, Reach, same};

/// A function that only computes, and is called twice or more, stays a call from this many expressions on.
const LARGE: usize = 256;

pub(super) struct Flat {
    pub body: Block,
    /// The constant that holds the function's value at the end.
    pub value: LocalId,
}

/// What becomes of the calls of functions that only compute.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Calls {
    /// Those that are large and shared stay, as do those with a derivative of their own.
    SomeKept,
    AllReplaced,
}

/// A call of `of` with the leading parameters of the function being written.
pub(super) fn flatten(
    pass: &mut Pass<'_>,
    code: &Composer,
    of: FuncId,
    calls: Calls,
) -> Option<Flat> {
    let known = pass.findings.len();
    let callee = pass.module.function(of).clone();
    let params = code.edit(|function| function.params[..callee.params.len()].to_vec());
    let call = code.call(&callee.signature, params.into_iter().map(|param| code.local(param)));
    let mut value = None;
    let mut body = code.block(|| value = code.bind("value", call).as_local());
    let replaced = match calls {
        Calls::SomeKept => to_put_in_place(pass, &callee),
        Calls::AllReplaced => pass.module.functions.keys().copied().collect(),
    };
    Inliner::of_only(pass.module, replaced).block(code, &mut body, Reach::Kernels);
    if code.edit(|function| function.exprs.len()) > MOST_EXPRESSIONS {
        pass.findings.push(Obstacle::TooLarge(MOST_EXPRESSIONS).at(callee.origin));
        return None;
    }
    let body = code.edit(|function| sequence_block(function, body));
    let body = with_own_variables(pass.module, code, &callee.signature.effects, body);
    code.edit(|function| refuse_effects(pass, function, &body));
    if pass.findings.len() > known {
        return None;
    }
    let body = code.block(|| code.rewrite(body, &mut |stmt| plain_store(code, stmt)));
    let mut body = jumps::remove(code, body);
    if calls == Calls::SomeKept {
        body = code.block(|| code.rewrite(body, &mut |stmt| extremes::separate(code, stmt)));
    }
    Some(Flat { body, value: value? })
}

/// The functions whose calls are replaced by their code.
fn to_put_in_place(pass: &mut Pass<'_>, root: &Function) -> Vec<FuncId> {
    let reached = pass.module.reachable([root.id()]);
    let callees = |function: &Function| {
        let mut callees = Vec::new();
        function.walk_exprs(&function.body, &mut |_, expr| {
            if let ExprKind::Call(callee, _) = &expr.kind {
                callees.push(callee.id);
            }
        });
        callees
    };
    let mut calls: FxHashMap<FuncId, usize> = FxHashMap::default();
    reached.iter().flat_map(|it| callees(it)).for_each(|id| *calls.entry(id).or_default() += 1);
    let mut sizes: OrderedMap<FuncId, usize> = OrderedMap::default();
    let mut with_bits = FxHashSet::default();
    for function in reached {
        let Signature { id, params, effects, source_name, .. } = &*function.signature;
        let only_computes = !function.signature.is_writing()
            && !function.is_kernel()
            && params.iter().all(|param| param.passing == Passing::Value)
            && !effects.uses.iter().any(|used| root.signature.effects.writes.contains(used));
        let has_rule = pass.derivatives.rules.contains_key(id);
        if has_rule && !only_computes {
            pass.findings.push(Obstacle::RuleOfWriter(source_name.clone()).at(function.origin));
        }
        if has_rule || pass.derivatives.stops.contains(id) {
            continue;
        }
        let callees = callees(function);
        let own_bits =
            |expr: &Expr| matches!(expr.kind, ExprKind::Builtin(it, _) if moves_bits(it));
        // Only code that is in place shows where such bits go.
        if function.exprs.values().any(own_bits) || callees.iter().any(|it| with_bits.contains(it))
        {
            with_bits.insert(*id);
        }
        let inner = callees.iter().filter_map(|callee| sizes.get(callee));
        let size = inner.fold(function.exprs.len(), |size, more| size.saturating_add(*more));
        let is_shared = size >= LARGE && calls.get(id).is_some_and(|calls| *calls > 1);
        if !(only_computes && is_shared) || with_bits.contains(id) {
            sizes.insert(*id, size);
        }
    }
    sizes.into_keys().collect()
}

/// Keeps each module variable that is written in a local, of which there can be copies.
fn with_own_variables(module: &Module, code: &Composer, effects: &Effects, body: Block) -> Block {
    let written = module.globals.values().map(|declared| &declared.global).filter(|global| {
        effects.writes.contains(global.id) && matches!(global.kind, GlobalKind::Private(_))
    });
    code.block(|| {
        let own = written.map(|global| (global, code.variable(&global.name, code.global(global))));
        let own: Vec<_> = own.collect();
        let mut uses = Vec::new();
        code.edit(|function| {
            function.walk_exprs(&body, &mut |id, expr| {
                if let ExprKind::Global(named) = &expr.kind {
                    let local = own.iter().find(|(global, _)| global.id == named.id);
                    uses.extend(local.map(|(_, local)| (id, *local)));
                }
            })
        });
        uses.into_iter().for_each(|(id, local)| local.replace(id));
        code.extend(body);
        own.into_iter().for_each(|(global, local)| code.global(global).set(local));
    })
}

/// Reports whatever could neither be run again nor left out.
fn refuse_effects(pass: &mut Pass<'_>, function: &Function, body: &[Stmt]) {
    let mut declared = FxHashSet::default();
    walk_statements(body, &mut |stmt| {
        let obstacle = match stmt.kind {
            StmtKind::Discard => Obstacle::Effect(None),
            StmtKind::Let(local, _) if !declared.insert(local) => Obstacle::ArrayReturnedEarly,
            StmtKind::Assign(place, ..) => match function.root(place) {
                Some(Root::Global(global)) if !matches!(global.kind, GlobalKind::Private(_)) => {
                    Obstacle::WritesResource(global.source_name.clone())
                }
                Some(Root::Local(local)) if matches!(&function[local].ty, ty @ Type::Struct(_) if !ty.is_value()) => {
                    Obstacle::MixedArray(function[local].source_name().into())
                }
                _ => return,
            },
            _ => return,
        };
        pass.findings.push(obstacle.at(stmt.origin));
    });
    function.walk_exprs(body, &mut |_, expr| match expr.kind {
        ExprKind::Builtin(builtin, _) if expr.kind.is_writing() => {
            pass.findings.push(Obstacle::Effect(Some(builtin)).at(expr.origin))
        }
        _ => {}
    });
}

/// Writes a sum onto a place as `+=` or `-=`, which do not read it, and any other update as `=`. An
/// array is made of zeros, and filled by a loop.
fn plain_store(code: &Composer, stmt: Stmt) {
    use BinaryOp::{Add, Subtract};
    match stmt.kind {
        StmtKind::Assign(place, Some(op), value) if !matches!(op, Add | Subtract) => {
            code.term(place).set(code.term(place).binary(op, code.term(value)))
        }
        StmtKind::Assign(place, None, value)
            if let Some(terms) = code.edit(|function| terms_onto(function, place, value)) =>
        {
            terms.into_iter().for_each(|(op, term)| code.term(place).update(op, code.term(term)))
        }
        StmtKind::Let(array, Some(value))
            if !code.term(value).ty().is_value()
                && let ExprKind::Construct(args) =
                    code.edit(|function| function[value].kind.clone())
                && let [length, fill] = args[..]
                && code.term(fill).ty().has_floats()
                && code.term(fill).as_literal().is_none() =>
        {
            let length = code.bind("length", code.term(length));
            let fill = code.bind("fill", code.term(fill));
            code.make_array(array, length, None);
            let array = code.local(array);
            array.make_mutable();
            code.repeat("i", (0, array.length(), 1), |at| array.at(at).set(fill));
        }
        _ => code.extend([stmt]),
    }
}

/// What `place + a - b`, or `a + place`, adds to a place, in an order that keeps its bits.
fn terms_onto(
    function: &Function,
    place: ExprId,
    value: ExprId,
) -> Option<Vec<(BinaryOp, ExprId)>> {
    let mut terms = Vec::new();
    let mut rest = value;
    while !same(function, rest, place) {
        let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right) =
            function[rest].kind
        else {
            return None;
        };
        let is_commuted = op == BinaryOp::Add && same(function, right, place);
        let term;
        (rest, term) = if is_commuted { (right, left) } else { (left, right) };
        terms.push((op, term));
    }
    terms.reverse();
    let Some(Root::Local(variable)) = function.root(place) else { return None };
    let reads = |id: ExprId| function.any_expr(id, |expr| expr.kind == ExprKind::Local(variable));
    let mut later = terms.iter().skip(1).map(|(_, term)| *term).chain(function.indices(place));
    (!terms.is_empty() && !later.any(reads)).then_some(terms)
}
