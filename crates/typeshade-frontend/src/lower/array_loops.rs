//! The loops of array methods and folds (Rule 8.18; Rule 7.2, rows 29 to 31).
//!
//! The loop gets a function of its own. On an array of a kernel function it instead stays in
//! place, where it is a candidate for running in parallel (Rule 8.22).

use std::rc::Rc;

use typeshade_diagnostics::Origin;
use typeshade_ir::{
    self as ir, BinaryOp, ExprId, Literal, LocalId, Passing, Root, Scalar, StmtKind, Type, UnaryOp,
};

use super::calls::{Passed, PendingCall};
use super::captures::{BoundCallback, Target};
use super::composites::is_object;
use super::lowering::{Binding, Lowering, Receiver};
use super::unit::{ArrayLoop, Code, Environment};
use crate::resolve::file_scope;
use crate::typed::{self, Access, ArrayCall, ArrayMethod, Callable, Def, FunctionId, FunctionKind};

/// What a loop does with each element.
enum Visitor<'db> {
    Nothing,
    Call(Rc<BoundCallback<'db>>),
    /// A function whose code becomes the loop's body, so that the kernel proof sees it.
    Inline(FunctionId),
}

/// A loop to build. Its expressions are copied at each use.
struct Walk<'db> {
    method: ArrayMethod,
    array: ExprId,
    visitor: Visitor<'db>,
    /// The start of `reduce`, the value to search for or fill with, or the second array of `zip`.
    extra: Option<ExprId>,
    result: Type,
    at: Origin,
}

impl<'db> Lowering<'db, '_> {
    pub fn array_method(&mut self, call: &ArrayCall, result: &Type, at: Origin) -> ExprId {
        self.try_array_method(call, result, at).unwrap_or_else(|| self.hole(result.clone(), at))
    }

    fn try_array_method(&mut self, call: &ArrayCall, result: &Type, at: Origin) -> Option<ExprId> {
        let method = call.method;
        let array = self.expr(call.array);
        let writes = self.writes;
        let extra = call.extra.map(|extra| self.expr(extra));
        let visitor = match call.callback {
            None => Visitor::Nothing,
            Some(Callable::Local(function))
                if self.tree[function].kind == FunctionKind::LoopBody =>
            {
                Visitor::Inline(function)
            }
            Some(callable) => Visitor::Call(self.callback(callable, at)?),
        };
        if method == ArrayMethod::Fill {
            self.mark_written(array);
        }
        if call.in_kernel {
            let extra = extra.map(|extra| self.fixed("_value", extra));
            let total =
                self.walk(&Walk { method, array, visitor, extra, result: result.clone(), at });
            return Some(total.unwrap_or_else(|| self.zero(Type::Void, at)));
        }
        let mut target = Target::new(Code::Loop(ArrayLoop {
            method,
            array: self.ty(array).clone(),
            extra: extra.map(|extra| self.ty(extra).clone()),
            result: result.clone(),
            origin: self.home_of_loop(&visitor)?,
        }));
        if let Visitor::Call(callback) = &visitor {
            let handed = self.hand_over(&mut target, callback);
            target.environment.callbacks.push(handed);
        }
        let has_writing_argument = self.writes != writes;
        let passed = extra.map(Passed::copy).into_iter().collect();
        let is_global = matches!(self.output.root(array), Some(Root::Global(_)));
        if is_global {
            self.stabilise(array);
            target.environment.this = Some(self.route(&mut target, array)?);
        }
        let receiver = (!is_global).then_some(Receiver { value: array, source: None });
        self.finish_call(PendingCall {
            target,
            receiver,
            passed,
            in_chain: false,
            has_writing_argument,
            origin: at,
        })
    }

    /// Where a loop's function is said to stand: at its callback's declaration, or else at the
    /// first of the file, so that the whole file shares it.
    fn home_of_loop(&self, visitor: &Visitor<'db>) -> Option<Origin> {
        let db = self.db;
        let declaration = |instance: typed::Instance<'db>| match instance.def(db) {
            Def::Function(decl) => Some(decl),
            Def::New | Def::Initialise => Some(instance.owner(db)?.class.decl(db)),
        };
        match visitor {
            Visitor::Call(callback) if let Code::Typed(instance, _) = callback.unit.code(db) => {
                Some(declaration(instance)?.origin())
            }
            _ => {
                Some(file_scope(db, declaration(self.instance?)?.file(db)).decls.first()?.origin())
            }
        }
    }

    /// The body of a loop's own function.
    pub fn loop_function(&mut self, code: &ArrayLoop, environment: &Environment<'db>) {
        let at = self.output.origin;
        let visitor = environment
            .callbacks
            .first()
            .map_or(Visitor::Nothing, |callback| Visitor::Call(Rc::new(self.receive(callback))));
        let array = self.this.unwrap_or_else(|| {
            let list = self.output.add_param("list", code.array.clone(), Passing::Value);
            let state = self.state_mut(list);
            state.may_change = true;
            state.is_reference = true;
            self.output.local(list, at)
        });
        let extra = code.extra.clone().map(|ty| {
            let extra = self.output.add_param(
                if code.method == ArrayMethod::Reduce { "init" } else { "value" },
                ty,
                Passing::Value,
            );
            self.output.local(extra, at)
        });
        let total = self.walk(&Walk {
            method: code.method,
            array,
            visitor,
            extra,
            result: code.result.clone(),
            at,
        });
        self.block.extend(total.map(|total| StmtKind::Return(Some(total)).at(at)));
    }

    /// The array of a list, or of a stack.
    fn items_of(&mut self, list: ExprId) -> ExprId {
        let list = self.output.duplicate(list);
        if self.ty(list).stack_items().is_some() { self.output.part(list, 0) } else { list }
    }

    /// Declares the variable that a loop gathers its result in.
    fn accumulator(&mut self, walk: &Walk<'db>) -> Option<LocalId> {
        use ArrayMethod::{
            Every, Fill, FindIndex, FindLastIndex, ForEach, Includes, IndexOf, LastIndexOf, Map,
            Reduce, Sum, Zip,
        };
        let at = walk.at;
        let first = match (walk.method, walk.extra) {
            (ForEach | Fill, _) => return None,
            (Map | Zip | Sum, _) => None,
            (Reduce, Some(first)) => Some(self.output.duplicate(first)),
            (Reduce, None) => {
                let list = self.items_of(walk.array);
                let first = self.output.part(list, 0);
                Some(super::narrow::as_read(&mut self.output, first))
            }
            (ArrayMethod::Some | Every | Includes, _) => {
                Some(self.output.literal(Literal::Bool(walk.method == Every), at))
            }
            // As a `u32`, -1 is past every index, so a kernel loop can take the least that matches.
            (FindIndex | IndexOf, _) if self.output.is_kernel() => {
                Some(self.output.literal(Literal::U32(u32::MAX), at))
            }
            (FindIndex | IndexOf | FindLastIndex | LastIndexOf, _) => {
                Some(self.output.literal(Literal::I32(-1), at))
            }
        };
        let ty = first.map_or(&walk.result, |first| self.ty(first)).clone();
        let total = self.output.temporary(
            if matches!(walk.method, Map | Zip) { "out" } else { "acc" },
            ty,
            true,
        );
        self.state_mut(total).may_change = true;
        self.push(StmtKind::Let(total, first), at);
        Some(total)
    }

    /// Pushes the loop, and returns its result if it has one.
    fn walk(&mut self, walk: &Walk<'db>) -> Option<ExprId> {
        let at = walk.at;
        let total = self.accumulator(walk);
        let count = self.count_of(walk.array, at);
        let first = i32::from(walk.method == ArrayMethod::Reduce && walk.extra.is_none());
        let mut repeat = self.counted_loop("i", Literal::I32(first), count, at, |this, counter| {
            this.is_whole &= this.trip(walk, counter, total).is_some();
        });
        if matches!(walk.method, ArrayMethod::FindLastIndex | ArrayMethod::LastIndexOf) {
            self.count_down(&mut repeat, at);
        }
        if walk.method == ArrayMethod::Fill && self.ty(walk.array).element().is_some_and(is_object)
        {
            self.notes.filling.extend(repeat.condition.map(|test| (test, walk.array)));
        }
        if !matches!(walk.visitor, Visitor::Nothing) {
            self.keep_count_if_pushed(walk.array, &repeat);
        }
        self.push(StmtKind::Loop(repeat), at);
        let total = self.output.local(total?, at);
        Some(if walk.result == Type::I32 { self.output.convert(total, Scalar::I32) } else { total })
    }

    /// Turns a loop from 0 up to a count round.
    fn count_down(&mut self, repeat: &mut ir::Loop, at: Origin) {
        if let [ir::Stmt { kind: StmtKind::Let(_, Some(start)), .. }] = &mut repeat.init[..]
            && let [ir::Stmt { kind: StmtKind::Assign(_, step, _), .. }] = &mut repeat.update[..]
            && let Some(condition) = repeat.condition
            && let ir::ExprKind::Binary(_, counter, count) = self.output[condition].kind
        {
            self.output[condition].kind =
                ir::ExprKind::Binary(BinaryOp::GreaterEqual, counter, *start);
            let one = self.output.literal(Literal::I32(1), at);
            *start = self.output.binary(BinaryOp::Subtract, count, one);
            *step = Some(BinaryOp::Subtract);
        }
    }

    /// TypeScript's methods do not visit the elements that their callback pushes.
    fn keep_count_if_pushed(&mut self, array: ExprId, repeat: &ir::Loop) {
        let is_stack = self.ty(array).stack_items().is_some();
        let is_list = matches!(self.output[array].kind, ir::ExprKind::Local(list) if self.pushed.contains(&list));
        if (is_stack || is_list)
            && let Some(condition) = repeat.condition
            && let ir::ExprKind::Binary(op @ BinaryOp::Less, counter, count) =
                self.output[condition].kind
        {
            let now = self.output.duplicate(count);
            let mut kept = self.keep("_count", count);
            // Nor those that it pops.
            if is_stack {
                let smaller =
                    ir::ExprKind::Builtin(ir::Builtin::Min, [kept, now].into_iter().collect());
                kept = self.output.add(smaller, self.ty(now).clone(), self.output[now].origin);
            }
            self.output[condition].kind = ir::ExprKind::Binary(op, counter, kept);
        }
    }

    /// Pushes the body of the loop; `None` if its callback has no signature.
    fn trip(&mut self, walk: &Walk<'db>, counter: LocalId, total: Option<LocalId>) -> Option<()> {
        use ArrayMethod::{
            Every, Fill, FindIndex, FindLastIndex, ForEach, Includes, IndexOf, LastIndexOf, Map,
            Reduce, Sum, Zip,
        };
        let at = walk.at;
        let element_of = |this: &mut Self, list: ExprId| {
            let list = this.items_of(list);
            let index = this.output.local(counter, at);
            this.output.element(list, index, at)
        };
        let read_from = |this: &mut Self, list: ExprId| {
            let element = element_of(this, list);
            super::narrow::as_read(&mut this.output, element)
        };
        let element = if walk.method == Fill {
            element_of(self, walk.array)
        } else {
            read_from(self, walk.array)
        };
        let values = [element, self.output.local(counter, at), self.output.duplicate(walk.array)];
        let total = total.map(|total| self.output.local(total, at));
        let kind = match walk.method {
            Fill => {
                self.mark_written(element);
                StmtKind::Assign(element, None, self.output.duplicate(walk.extra?))
            }
            Sum => StmtKind::Assign(total?, Some(BinaryOp::Add), element),
            ForEach if let Visitor::Inline(function) = walk.visitor => {
                self.inline_statements(function, &values);
                return Some(());
            }
            ForEach => StmtKind::Eval(self.visit(walk, &values)?),
            Map => StmtKind::Assign(element_of(self, total?), None, self.visit(walk, &values)?),
            Zip => {
                let values = [element, read_from(self, walk.extra?)];
                StmtKind::Assign(element_of(self, total?), None, self.visit(walk, &values)?)
            }
            Reduce => {
                let [element, index, array] = values;
                let values = [self.output.duplicate(total?), element, index, array];
                StmtKind::Assign(total?, None, self.visit(walk, &values)?)
            }
            IndexOf | LastIndexOf | Includes => {
                let test = self.matches_value(element, walk.extra?, walk.method == Includes);
                self.on_match(walk, test, total?, counter)
            }
            ArrayMethod::Some | Every | FindIndex | FindLastIndex => {
                let test = self.visit(walk, &values)?;
                self.on_match(walk, test, total?, counter)
            }
        };
        self.push(kind, at);
        Some(())
    }

    /// `element === value`; `includes` also finds a NaN.
    fn matches_value(&mut self, element: ExprId, value: ExprId, finds_nan: bool) -> ExprId {
        let compare = |this: &mut Self, op, sides: [ExprId; 2]| {
            let [left, right] = sides.map(|side| this.output.duplicate(side));
            this.output.binary(op, left, right)
        };
        let equal = compare(self, BinaryOp::Equal, [element, value]);
        if !finds_nan || !self.ty(value).scalar().is_some_and(Scalar::is_float) {
            return equal;
        }
        let [first, second] =
            [element, value].map(|side| compare(self, BinaryOp::NotEqual, [side, side]));
        let both_nan = self.output.binary(BinaryOp::LogicalAnd, first, second);
        self.output.binary(BinaryOp::LogicalOr, equal, both_nan)
    }

    /// What a search does with the outcome of one test.
    fn on_match(
        &mut self,
        walk: &Walk<'db>,
        test: ExprId,
        total: ExprId,
        counter: LocalId,
    ) -> StmtKind {
        let at = walk.at;
        let found = match self.ty(total).scalar() {
            Some(lane) if lane.is_integer() => {
                let index = self.output.local(counter, at);
                self.output.convert(index, lane)
            }
            _ => self.output.literal(Literal::Bool(walk.method != ArrayMethod::Every), at),
        };
        let ends = match walk.method {
            ArrayMethod::Every => {
                self.output.add(ir::ExprKind::Unary(UnaryOp::Not, test), Type::BOOL, at)
            }
            _ => test,
        };
        StmtKind::If(
            ends,
            vec![StmtKind::Assign(total, None, found).at(at), StmtKind::Break(0).at(at)],
            Vec::new(),
        )
    }

    /// The value of the callback.
    fn visit(&mut self, walk: &Walk<'db>, values: &[ExprId]) -> Option<ExprId> {
        match &walk.visitor {
            Visitor::Call(callback) => self.invoke(callback, values, walk.at),
            Visitor::Inline(function) => self.inline_formula(*function, values),
            Visitor::Nothing => None,
        }
    }

    fn declare_parameters(&mut self, params: &[typed::VariableId], values: &[ExprId]) {
        for (&param, &value) in params.iter().zip(values) {
            let local = self.declare(param);
            let value = match self.tree[param].ty {
                Type::Scalar(lane) if self.tree[param].passed_as.is_some() => {
                    self.output.convert(value, lane)
                }
                _ => value,
            };
            self.notes.copies_lanes |= self.tree[param].access.may_change();
            self.push(StmtKind::Let(local, Some(value)), self.tree[param].origin);
        }
    }

    /// The code of a `forEach` callback, whose `return` continues the loop.
    fn inline_statements(&mut self, function: FunctionId, values: &[ExprId]) {
        let function = &self.tree[function];
        self.declare_parameters(&function.params, values);
        let outer = self.loops_in_callback.replace(0);
        self.statements(&self.tree[function.body], |_| ());
        self.loops_in_callback = outer;
        self.block.pop_if(|last| last.kind == StmtKind::Continue(0));
    }

    /// The code of a `reduce` callback. It reads the accumulator itself, so that a reduction shows.
    fn inline_formula(&mut self, function: FunctionId, values: &[ExprId]) -> Option<ExprId> {
        let function = &self.tree[function];
        match &function.params[..] {
            [total, others @ ..] if self.tree[*total].access != Access::Variable => {
                self.bind(*total, Binding::Place(values[0]));
                self.declare_parameters(others, &values[1..]);
            }
            params => self.declare_parameters(params, values),
        }
        let statements = &self.tree[function.body];
        let (position, result) =
            statements.iter().enumerate().find_map(|(position, statement)| {
                match statement.kind {
                    typed::StmtKind::Return(result) => Some((position, result?)),
                    _ => None,
                }
            })?;
        Some(self.statements(&statements[..position], |this| this.expr(result)))
    }
}
