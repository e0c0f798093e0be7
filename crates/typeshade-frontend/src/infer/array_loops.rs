//! Builds the loop of an array method or fold (Rule 8.18).

use typeshade_diagnostics::Origin;
use typeshade_ir::{self as ir, BinaryOp, ExprId, Literal, Scalar, StmtKind, Type, UnaryOp};

use super::closures::Bound;
use super::loops::Breakable;
use super::places::Write;
use super::{Access, ArrayMethod, Frame, Infer};
use crate::checks::copies::is_object;
use crate::context::{Checked, Reported};
use crate::syntax::{self};

/// What a loop does with each element.
pub enum Visitor<'db> {
    Nothing,
    Call(Bound<'db>),
    /// A function whose text becomes the loop's body, so that the kernel proof sees it. One from
    /// outside this body has a frame of its own.
    Inline(&'db syntax::Signature, &'db syntax::Code, Option<Box<Frame<'db>>>),
}

/// A loop to build. Its expressions are copied at each use.
pub struct Walk<'db> {
    pub method: ArrayMethod,
    pub array: ExprId,
    pub visitor: Visitor<'db>,
    /// The start of `reduce`, the value to search for or fill with, or the second array of `zip`.
    pub extra: Option<ExprId>,
    pub at: Origin,
}

impl<'db> Infer<'db> {
    /// Pushes the loop, and returns its result if it has one.
    pub(super) fn walk(&mut self, walk: &Walk<'db>) -> Checked<Option<ExprId>> {
        use ArrayMethod::*;
        let (at, ty) = (walk.at, self.ty(walk.array).clone());
        let element = ty.part(0).ok_or(Reported)?;
        // As a `u32`, -1 is past every index, so a kernel loop can take the least that matches.
        let finds_least = self.f.is_kernel() && matches!(walk.method, FindIndex | IndexOf);
        let literal = |this: &mut Self, literal: Literal| {
            (Type::Scalar(literal.scalar()), Option::Some(this.f.literal(literal, at)))
        };
        let start = match (walk.method, &walk.visitor, walk.extra) {
            (ForEach | Fill, ..) => None,
            (Map | Zip, Visitor::Call(bound), _) => {
                let mapped = self.callee(bound.instance, at)?.signature.result.clone();
                Option::Some((self.cx.array_type(mapped, ty.part_count(), at)?, None))
            }
            (Reduce, _, Option::Some(first)) => {
                Option::Some((self.ty(first).clone(), Option::Some(self.f.duplicate(first))))
            }
            (Reduce, ..) => {
                let list = self.f.duplicate(walk.array);
                Option::Some((element, Option::Some(self.f.part(list, 0))))
            }
            (Sum, ..) => Option::Some((element, None)),
            (Some | Every | Includes, ..) => {
                Option::Some(literal(self, Literal::Bool(walk.method == Every)))
            }
            _ if finds_least => Option::Some(literal(self, Literal::U32(u32::MAX))),
            _ => Option::Some(literal(self, Literal::I32(-1))),
        };
        let total = start.map(|(ty, first)| {
            self.accumulator(
                if matches!(walk.method, Map | Zip) { "out" } else { "acc" },
                ty,
                first,
                at,
            )
        });
        let count = self.count_of(walk.array, at)?;
        let first = i32::from(walk.method == Reduce && walk.extra.is_none());
        self.counted_loop("i", Literal::I32(first), count, at, |this, counter| {
            this.trip(walk, counter, total)
        })?;
        if let Option::Some(ir::Stmt { kind: StmtKind::Loop(mut repeat), .. }) = self.block.pop() {
            if matches!(walk.method, FindLastIndex | LastIndexOf) {
                self.count_down(&mut repeat, at);
            }
            if walk.method == Fill && ty.part(0).is_some_and(|element| is_object(&element)) {
                self.gathered.roles.filling.extend(repeat.condition.map(|test| (test, walk.array)));
            }
            self.keep_count_if_pushed(walk.array, &repeat);
            self.push(StmtKind::Loop(repeat), at);
        }
        let result = total.map(|total| self.f.local(total, at));
        Ok(result
            .map(|result| if finds_least { self.f.convert(result, Scalar::I32) } else { result }))
    }

    /// Turns a loop from 0 up to a count round.
    fn count_down(&mut self, repeat: &mut ir::Loop, at: Origin) {
        if let [ir::Stmt { kind: StmtKind::Let(_, Some(start)), .. }] = &mut repeat.init[..]
            && let [ir::Stmt { kind: StmtKind::Assign(_, step, _), .. }] = &mut repeat.update[..]
            && let Some(condition) = repeat.condition
            && let ir::ExprKind::Binary(_, counter, count) = self.f[condition].kind
        {
            self.f[condition].kind = ir::ExprKind::Binary(BinaryOp::GreaterEqual, counter, *start);
            let one = self.f.literal(Literal::I32(1), at);
            *start = self.f.binary(BinaryOp::Subtract, count, one);
            *step = Some(BinaryOp::Subtract);
        }
    }

    /// TypeScript's methods do not visit the elements that their callback pushes.
    fn keep_count_if_pushed(&mut self, array: ExprId, repeat: &ir::Loop) {
        if let ir::ExprKind::Local(list) = self.f[array].kind
            && self.gathered.pushed.contains(&list)
            && let Some(condition) = repeat.condition
            && let ir::ExprKind::Binary(op, counter, count) = self.f[condition].kind
        {
            let kept = self.keep("_count", count, Access::Shared);
            self.f[condition].kind = ir::ExprKind::Binary(op, counter, kept);
        }
    }

    fn trip(
        &mut self,
        walk: &Walk<'db>,
        counter: ir::LocalId,
        total: Option<ir::LocalId>,
    ) -> Checked<()> {
        use ArrayMethod::*;
        let at = walk.at;
        let index = self.f.local(counter, at);
        let element_of = |this: &mut Self, list: ExprId| {
            let (list, index) = (this.f.duplicate(list), this.f.duplicate(index));
            this.f.element(list, index, at)
        };
        let (element, position) = (element_of(self, walk.array), self.f.duplicate(index));
        let mut values = vec![element, position, self.f.duplicate(walk.array)];
        let total = total.map(|total| self.f.local(total, at));
        let (extra, sum) = (walk.extra.ok_or(Reported), total.ok_or(Reported));
        let kind = match walk.method {
            Fill => {
                self.write(element, Write::Capture)?;
                StmtKind::Assign(element, None, self.f.duplicate(extra?))
            }
            Sum => StmtKind::Assign(sum?, Option::Some(BinaryOp::Add), element),
            ForEach => {
                return self.visit(walk, &values, None).map(|call| {
                    call.into_iter().for_each(|call| self.push(StmtKind::Eval(call), at))
                });
            }
            Map | Zip => {
                if walk.method == Zip {
                    values = vec![element, element_of(self, extra?)];
                }
                StmtKind::Assign(
                    element_of(self, sum?),
                    None,
                    self.visit(walk, &values, None)?.ok_or(Reported)?,
                )
            }
            Reduce => {
                values.insert(0, self.f.duplicate(sum?));
                StmtKind::Assign(sum?, None, self.visit(walk, &values, total)?.ok_or(Reported)?)
            }
            _ => {
                let test = match walk.visitor {
                    Visitor::Nothing => {
                        self.matches_value(element, extra?, walk.method == Includes)
                    }
                    _ => self.visit(walk, &values, None)?.ok_or(Reported)?,
                };
                self.on_match(walk, test, sum?, index)
            }
        };
        self.push(kind, at);
        Ok(())
    }

    /// `element === value`; `includes` also finds a NaN.
    fn matches_value(&mut self, element: ExprId, value: ExprId, finds_nan: bool) -> ExprId {
        let mut compare = |op, a, b| {
            let (a, b) = (self.f.duplicate(a), self.f.duplicate(b));
            self.f.binary(op, a, b)
        };
        let (equal, nans) = (
            compare(BinaryOp::Equal, element, value),
            [element, value].map(|side| compare(BinaryOp::NotEqual, side, side)),
        );
        if !finds_nan || !self.ty(value).scalar().is_some_and(Scalar::is_float) {
            return equal;
        }
        let both = self.f.binary(BinaryOp::LogicalAnd, nans[0], nans[1]);
        self.f.binary(BinaryOp::LogicalOr, equal, both)
    }

    /// What a search does with the outcome of one test.
    fn on_match(
        &mut self,
        walk: &Walk<'db>,
        test: ExprId,
        total: ExprId,
        index: ExprId,
    ) -> StmtKind {
        use ArrayMethod::*;
        let at = walk.at;
        let found = match (walk.method, self.ty(total).scalar()) {
            (Some | Includes | Every, _) => self.f.literal(Literal::Bool(walk.method != Every), at),
            (_, scalar) => self.f.convert(index, scalar.unwrap_or(Scalar::I32)),
        };
        let test = if walk.method == Every {
            self.f.add(ir::ExprKind::Unary(UnaryOp::Not, test), Type::BOOL, at)
        } else {
            test
        };
        let then = vec![StmtKind::Assign(total, None, found).at(at), StmtKind::Break(0).at(at)];
        StmtKind::If(test, then, Vec::new())
    }

    /// Applies the callback. An inlined one reads the accumulator itself, so that a reduction shows.
    fn visit(
        &mut self,
        walk: &Walk<'db>,
        values: &[ExprId],
        total: Option<ExprId>,
    ) -> Checked<Option<ExprId>> {
        match &walk.visitor {
            Visitor::Call(bound) => {
                self.invoke(bound, &values[..bound.offered.len()], false, walk.at).map(Some)
            }
            Visitor::Inline(signature, code, frame) => {
                let frame = frame.as_deref().unwrap_or(&self.frame).clone();
                self.in_frame(frame, |this| this.visit_inline(signature, code, values, total))
            }
            Visitor::Nothing => Ok(None),
        }
    }

    fn visit_inline(
        &mut self,
        signature: &'db syntax::Signature,
        code: &'db syntax::Code,
        values: &[ExprId],
        total: Option<ExprId>,
    ) -> Checked<Option<ExprId>> {
        for (position, (param, value)) in signature.params.iter().zip(values).enumerate() {
            let (local, ty) = (
                param.local.ok_or(Reported)?,
                param.ty.as_ref().map(|ty| self.resolve(ty)).transpose()?,
            );
            if total.is_some() && position == 0 && !self.frame.body.locals[local].assigned {
                self.frame.bind(local, super::Binding::Place(*value));
                continue;
            }
            self.declare(local, (*value).into(), ty, false, self.at(param.node))?;
            if let (super::Binding::Variable(variable), false) =
                (self.frame.binding(local).clone(), self.frame.body.locals[local].assigned)
            {
                self.variable(variable).access = Access::Parameter;
            }
        }
        self.inside(Breakable::Callback, Vec::new(), |this| match (total, code) {
            (Some(total), code) => {
                let (declarations, value) = final_value(code).ok_or(Reported)?;
                let ty = this.ty(total).clone();
                this.statements_then(declarations, |this| Ok(Some(this.expr_as(value, &ty)?.id)))
            }
            (None, syntax::Code::Block(statements)) => {
                this.statements(statements);
                Ok(None)
            }
            (None, code) => this.effect(final_value(code).ok_or(Reported)?.1).map(|()| None),
        })
    }
}

/// The declarations and the result of a body that does nothing else.
pub fn final_value(code: &syntax::Code) -> Option<(&[syntax::Stmt], syntax::ExprId)> {
    match code {
        syntax::Code::Value(value) => Some((&[], *value)),
        syntax::Code::Block(statements) => {
            let (last, first) = statements.split_last()?;
            let syntax::StmtKind::Return(value) = last.kind else { return None };
            first
                .iter()
                .all(|statement| matches!(statement.kind, syntax::StmtKind::Let(..)))
                .then_some((first, value?))
        }
        syntax::Code::Absent => None,
    }
}
