//! The dispatch over expressions.

use rustc_hash::FxHashSet;
use typeshade_diagnostics::Origin;
use typeshade_ir::{Shape, Type, with_stack};

use super::coercion::{hint_for, is_numeric};
use super::inference::Inference;
use super::narrow::is_narrow_integer;
use crate::faults::{Checked, ClassFault, Fault, NameFault, OperationFault, Reported};
use crate::syntax::{self, ExprKind as Syntax};
use crate::typed::{ExprId, ExprKind, Lane, Number, Spelling, Yields};

impl<'db> Inference<'db> {
    /// Types an expression that must give a plain value. `hint` is the type that its position expects.
    #[inline]
    pub fn expr(&mut self, expr: syntax::ExprId, hint: Option<&Type>) -> Checked<ExprId> {
        let value = self.any_expr(expr, hint)?;
        let value = self.present(value)?;
        match (self.tree[value].lane, self.ty(value)) {
            (Lane::Choice(_), Type::Scalar(_)) => {
                self.fail(self.origin(expr), OperationFault::Text)
            }
            _ => Ok(value),
        }
    }

    /// As [`Self::expr`], for a position that can also take an optional or a string.
    #[inline]
    pub fn any_expr(&mut self, expr: syntax::ExprId, hint: Option<&Type>) -> Checked<ExprId> {
        let value = self.expr_or_nothing(expr, hint.filter(|ty| !is_narrow_integer(ty)))?;
        if matches!(self.ty(value), Type::Void) {
            Err(self.no_value(expr, value))
        } else {
            Ok(value)
        }
    }

    fn no_value(&mut self, expr: syntax::ExprId, value: ExprId) -> Reported {
        let fault = match self.tree[value].kind {
            ExprKind::Builtin(builtin, _) if builtin.shape() == Shape::Barrier => {
                OperationFault::NoValueFromBarrier
            }
            ExprKind::Call { has_receiver: true, .. } => OperationFault::NoValueFromMethod,
            _ => OperationFault::NoValue,
        };
        self.cx.report(self.origin(expr), fault)
    }

    pub fn expr_as(&mut self, expr: syntax::ExprId, ty: &Type) -> Checked<ExprId> {
        self.expr_for(expr, ty, Lane::Fixed)
    }

    /// Types an expression for a place, which may be open.
    pub fn expr_for(&mut self, expr: syntax::ExprId, ty: &Type, lane: Lane) -> Checked<ExprId> {
        let value = self.any_expr(expr, hint_for(ty, lane))?;
        self.coerce_to(value, ty, lane)
    }

    /// Types an expression with no expectation.
    pub fn typed(&mut self, expr: syntax::ExprId) -> Checked<ExprId> {
        let value = self.expr(expr, None)?;
        self.concrete(value)
    }

    pub fn expr_or_nothing(
        &mut self,
        expr: syntax::ExprId,
        hint: Option<&Type>,
    ) -> Checked<ExprId> {
        let at = self.origin(expr);
        match self.syntax(expr) {
            Syntax::Number(written) => {
                let number = Number {
                    spelling: Spelling::Literal,
                    ..Number::new(written.value(), written.float)
                };
                Ok(self.add_number(number, at))
            }
            Syntax::Local(local) => self.local(*local, at),
            kind => self.tabulated(expr, |this| this.compound(expr, kind, hint, at)),
        }
    }

    /// Runs the rule of an expression, and sees that the tables cover it whatever the outcome.
    #[inline]
    pub fn tabulated(
        &mut self,
        expr: syntax::ExprId,
        rule: impl FnOnce(&mut Self) -> Checked<ExprId>,
    ) -> Checked<ExprId> {
        let first_node = self.tree.exprs.len();
        let value = with_stack(|| rule(self));
        if self.function.is_kernel {
            let waiting = &mut self.function.waiting_operands;
            waiting.truncate(waiting.partition_point(|operand| operand.position() < first_node));
            waiting.extend(
                value
                    .ok()
                    .filter(|value| self.function.at_kernel_top && value.position() >= first_node),
            );
        }
        match value {
            Ok(value) if self.tree[value].origin != self.origin(expr) => {
                self.tree.synonyms.push((self.origin(expr), value))
            }
            Ok(_) => {}
            Err(Reported) => self.salvage(expr, first_node),
        }
        value
    }

    /// Types the operands that a failed expression never came to. Their faults wait until the first
    /// is mended (Rule 12.4).
    #[cold]
    fn salvage(&mut self, failed: syntax::ExprId, first_node: usize) {
        let failed_inside = self.last_failed.filter(|inner| *inner < failed);
        let mut later = Vec::new();
        match self.syntax(failed) {
            Syntax::Member(..) | Syntax::Update { .. } => {}
            Syntax::Call(call) | Syntax::New(call) => later.extend_from_slice(&call.args),
            Syntax::Assign(_, _, value) => later.push(*value),
            kind => kind.for_each_operand(|operand| later.push(operand)),
        }
        later.retain(|operand| Some(*operand) > failed_inside);
        if !later.is_empty() && !self.answer.budget.is_endless {
            let typed: FxHashSet<_> =
                self.tree.exprs[first_node..].iter().map(|node| node.origin).collect();
            later.retain(|operand| !typed.contains(&self.origin(*operand)));
            later
                .into_iter()
                .for_each(|operand| _ = self.silently(|this| this.expr_or_nothing(operand, None)));
        }
        self.last_failed = Some(failed);
    }

    fn compound(
        &mut self,
        expr: syntax::ExprId,
        kind: &'db Syntax,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let refused: Fault = match kind {
            Syntax::Binary(op, left, right) => {
                return self.binary_expr(*op, *left, *right, hint, at);
            }
            Syntax::Call(call) => return self.call_expr(call, hint, at),
            Syntax::Name(_) | Syntax::Member(..) | Syntax::This | Syntax::Local(_) => {
                let named = self.named(expr)?;
                return self.value_of(named, expr);
            }
            Syntax::Bool(value) => return Ok(self.boolean(*value, at)),
            Syntax::Index(base, index) => {
                let base = self.expr(*base, None)?;
                self.type_by_first_use(base, hint)?;
                return self.index_into(base, *index, at);
            }
            Syntax::Unary(op, operand) => return self.prefix_expr(*op, *operand, hint, at),
            Syntax::Absent => return Ok(self.absent(at)),
            Syntax::Text(text) => return self.text(text, at),
            Syntax::Present(operand) => {
                return self.any_expr(*operand, hint).and_then(|value| self.present(value));
            }
            Syntax::Chain(whole) => {
                let outer = self.chained.take();
                let value = self.chain(*whole, at);
                self.chained = outer;
                return value;
            }
            Syntax::IfPresent(_) => {
                return self
                    .chained
                    .filter(|(link, _)| *link == expr)
                    .map(|(_, value)| value)
                    .ok_or(Reported);
            }
            Syntax::Conditional(test, yes, no) => {
                return self.conditional([*test, *yes, *no], hint, at);
            }
            Syntax::New(call) => return self.new_expr(call, hint, at),
            Syntax::Array(elements) => {
                return self.array_literal(elements, hint.map(|ty| ty.payload().unwrap_or(ty)), at);
            }
            Syntax::Object(properties) => {
                return self.object_literal(
                    properties,
                    hint.map(|ty| ty.payload().unwrap_or(ty)),
                    at,
                );
            }
            Syntax::Claim(operand, ty) => return self.claim(*operand, ty),
            Syntax::Update { prefix: false, .. } => return self.assignment(expr, Yields::OldValue),
            Syntax::Assign(..) | Syntax::Update { .. } => {
                return self.assignment(expr, Yields::NewValue);
            }
            Syntax::Destructure(..) => {
                return self.sequence(at, |this| this.effect(expr).map(|()| None));
            }
            Syntax::Comma(parts) => return self.comma(parts, hint, at),
            Syntax::Missing | Syntax::Number(_) => return Err(Reported),
            Syntax::Closure(_) => NameFault::FunctionAsValue.into(),
            Syntax::Template(_) => OperationFault::Template.into(),
            Syntax::Spread(_) => OperationFault::StraySpread.into(),
            Syntax::Super => ClassFault::SuperAsValue.into(),
        };
        self.fail(at, refused)
    }

    /// `operand as T`, after which the type counts as written.
    fn claim(&mut self, operand: syntax::ExprId, written: &syntax::TypeRef) -> Checked<ExprId> {
        let (ty, lane) = self.written_type(written)?;
        if matches!(lane, Lane::Open(_)) && is_numeric(&ty) {
            return self.expr(operand, None);
        }
        let value = self.any_expr(operand, Some(&ty))?;
        self.coerce_declared(value, &ty, lane)
    }

    fn comma(
        &mut self,
        parts: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let (last, first) = parts.split_last().ok_or(Reported)?;
        self.conditionally(|this| {
            this.sequence(at, |this| {
                first.iter().try_for_each(|part| this.effect(*part))?;
                let value = this.expr_or_nothing(*last, hint)?;
                this.concrete(value).map(Some)
            })
        })
    }
}
