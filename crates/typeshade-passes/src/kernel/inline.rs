//! Puts the code of called functions in their place, where the kernel proof sees it (Rule 8.22).

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::extract::Extractor;
use super::sorting::KeyedSort;
use super::survey::Variable;
use crate::compose::Composer;
use crate::edit;

/// The most expressions that a kernel function may have with its callees in place (Rule 12.8).
pub(crate) const MOST_EXPRESSIONS: usize = 1 << 19;
/// The most expressions in a function that is put in place only because it may compute an index or an update.
const SHORT_FORMULA: usize = 64;

/// Which calls are replaced. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Reach {
    /// Those of functions that no tier can run as they are.
    Kernels,
    /// Those of functions with a loop over an unsized array.
    Loops,
    /// Those that write outside themselves, or are short formulas.
    Accesses,
}

pub(crate) struct Inliner<'a> {
    module: &'a Module,
    /// The least reach that takes in each function, if any does.
    needed_from: FxHashMap<FuncId, Option<Reach>>,
    /// Whether a [`KeyedSort`] is replaced too, and the prelude's code takes the place of its call.
    is_for_gradient: bool,
}

/// Whether an expression names an array without a size, or a texture.
pub(super) fn names_memory(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Local(_) | ExprKind::Global(_)) && !expr.ty.is_value()
}

/// Visits each statement, also those inside expressions.
pub(super) fn walk_deeply(function: &Function, block: &[Stmt], visit: &mut impl FnMut(&Stmt)) {
    walk_statements(block, visit);
    function.walk_exprs(block, &mut |_, expr| {
        if let ExprKind::Sequence(inner, _) = &expr.kind {
            walk_statements(inner, visit);
        }
    });
}

impl<'a> Inliner<'a> {
    pub fn new(module: &'a Module, kernel: &Function) -> Inliner<'a> {
        let mut inliner =
            Inliner { module, needed_from: FxHashMap::default(), is_for_gradient: false };
        for function in module.reachable([kernel.id()]) {
            inliner.needed_from.insert(function.id(), inliner.classify(function));
        }
        inliner
    }

    /// One that replaces the calls of some functions, at any reach.
    pub fn of_only(module: &'a Module, functions: Vec<FuncId>) -> Inliner<'a> {
        let needed_from = functions.into_iter().map(|id| (id, Some(Reach::Kernels))).collect();
        Inliner { module, needed_from, is_for_gradient: true }
    }

    fn classify(&self, function: &Function) -> Option<Reach> {
        let Signature { params, effects, result, .. } = &*function.signature;
        let mut has_memory = false;
        let mut has_loop = false;
        let mut calls_loop = false;
        walk_deeply(function, &function.body, &mut |stmt| {
            has_loop |= matches!(stmt.kind, StmtKind::Loop(_));
        });
        function.walk_exprs(&function.body, &mut |_, expr| {
            has_memory |= names_memory(expr);
            calls_loop |= self.replaces(expr, Reach::Loops);
        });
        let writes = !effects.writes.is_empty()
            || effects.flags.contains(Effect::STORES_TEXEL)
            || params.iter().any(|param| param.passing == Passing::Write);
        let is_formula =
            result.lanes().is_some() && !has_loop && function.exprs.len() <= SHORT_FORMULA;
        match () {
            () if function.is_kernel() => Some(Reach::Kernels),
            () if calls_loop || has_loop && has_memory => Some(Reach::Loops),
            () => (writes || is_formula).then_some(Reach::Accesses),
        }
    }

    /// Whether an expression is a call within a reach.
    pub fn replaces(&self, expr: &Expr, reach: Reach) -> bool {
        matches!(&expr.kind, ExprKind::Call(callee, _)
            if matches!(self.needed_from.get(&callee.id), Some(Some(least)) if *least <= reach))
    }

    /// Replaces the calls in statements and in all that they hold.
    pub fn block(&self, code: &Composer, block: &mut Block, reach: Reach) {
        walk_statements_mut(block, &mut |stmt| self.own_expressions(code, stmt, reach));
    }

    /// Replaces the calls in a statement, but not in its blocks.
    pub fn own_expressions(&self, code: &Composer, stmt: &mut Stmt, reach: Reach) {
        if let StmtKind::Let(made, Some(call)) = stmt.kind
            && code.edit(|function| {
                !function[made].ty.is_value() && self.replaces(&function[call], reach)
            })
        {
            stmt.kind = StmtKind::Eval(call);
            return self.expand(code, call, Some(made), reach);
        }
        stmt.kind.for_each_expr(|id| self.expr(code, *id, reach));
    }

    fn expr(&self, code: &Composer, id: ExprId, reach: Reach) {
        let mut kind = code.edit(|function| function[id].kind.clone());
        with_stack(|| {
            kind.for_each_operand(|operand| self.expr(code, *operand, reach));
            if let ExprKind::Sequence(block, _) = &mut kind {
                self.block(code, block, reach);
                code.edit(|function| function[id].kind = kind);
            } else if code.edit(|function| self.replaces(&function[id], reach)) {
                self.expand(code, id, None, reach);
            }
        });
    }

    /// Makes a call a sequence, unless it is a [`KeyedSort`]. If the callee returns an array that it makes, that is made as `made`.
    fn expand(&self, code: &Composer, call: ExprId, made: Option<LocalId>, reach: Reach) {
        let Expr { kind: ExprKind::Call(callee, args), ty, origin } =
            code.edit(|function| function[call].clone())
        else {
            return;
        };
        if code.edit(|function| function.exprs.len()) > MOST_EXPRESSIONS {
            return;
        }
        let callee = self.module.function(callee.id);
        if !self.is_for_gradient && KeyedSort::of(self.module, callee).is_some() {
            return;
        }
        let changes_nothing =
            callee.signature.params.iter().all(|param| param.passing != Passing::Write)
                && !code.edit(|function| {
                    args.iter().any(|arg| function.any_expr(*arg, |expr| expr.kind.is_writing()))
                })
                && !callee.is_kernel();
        let mut value = code.construct(Type::Void, []);
        let known = code.edit(|function| function.exprs.len());
        let mut block = code.block(|| {
            code.locate(origin);
            let mut extractor = Extractor::copying(callee, code);
            for ((&local, param), arg) in
                callee.params.iter().zip(&callee.signature.params).zip(args)
            {
                // An update shows as one only if the callee's code names the variable itself.
                let is_steady = changes_nothing
                    && !callee[local].mutable
                    && code.term(arg).as_local().is_some();
                if param.passing == Passing::Value && param.ty.is_value() && !is_steady {
                    extractor.declare(local, Some(arg), callee[local].mutable);
                } else {
                    let place = code.term(arg).with_bound_indices();
                    extractor.places.insert(Variable::Local(local), place);
                }
            }
            let exits = Exits::of(callee);
            if let Some(made) = made {
                extractor.renamed.extend(exits.array.map(|own| (own, made)));
                if exits.is_early || exits.array.is_none() {
                    code.push(StmtKind::Let(made, Some(code.construct(ty.clone(), []).copy())));
                }
            }
            match (callee.body.split_last(), exits.is_early) {
                (Some((Stmt { kind: StmtKind::Return(result), .. }, before)), false) => {
                    extractor.statements(before);
                    value = result.filter(|_| ty.is_value()).map_or(value, |id| extractor.term(id));
                }
                (_, false) => extractor.statements(&callee.body),
                (_, true) => {
                    let result = ty.is_value().then(|| code.zeroed("result", ty.clone()));
                    value = result.unwrap_or(value);
                    extractor.leave = Box::new(move |given, breakables| {
                        result.zip(given).inspect(|(result, given)| result.set(*given));
                        code.push(StmtKind::Break(breakables));
                    });
                    let body = code.block(|| extractor.statements(&callee.body));
                    code.locate(origin);
                    let only = Case { labels: Vec::new(), default: true, body };
                    code.push(StmtKind::Switch(code.literal(Literal::I32(0)).copy(), vec![only]));
                }
            }
        });
        if callee.signature.is_array_method() {
            walk_statements_mut(&mut block, &mut |stmt| stmt.origin = origin);
        }
        let value = value.copy();
        if self.is_for_gradient && self.module.sources.is_in_prelude(callee.origin) {
            code.edit(|function| {
                function.exprs.values_mut().skip(known).for_each(|expr| expr.origin = origin)
            });
        }
        self.block(code, &mut block, reach);
        self.expr(code, value, reach);
        code.edit(|function| {
            let ty = function[value].ty.clone();
            let sequence = function.add(ExprKind::Sequence(block, value), ty, origin);
            edit::replace(function, call, sequence);
        });
    }
}

/// How a function returns.
#[derive(Default)]
pub(super) struct Exits {
    /// Whether any `return` is not its last statement.
    is_early: bool,
    /// The array that it makes and returns.
    pub array: Option<LocalId>,
}

impl Exits {
    pub fn of(function: &Function) -> Exits {
        let mut exits = Exits::default();
        let last = function.body.last().map(std::ptr::from_ref);
        walk_statements(&function.body, &mut |stmt| {
            let StmtKind::Return(value) = stmt.kind else { return };
            exits.is_early |= last != Some(std::ptr::from_ref(stmt));
            if let Some(&Expr { kind: ExprKind::Local(array), ref ty, .. }) =
                value.map(|id| &function[id])
                && !ty.is_value()
            {
                exits.array = Some(array);
            }
        });
        exits
    }
}
