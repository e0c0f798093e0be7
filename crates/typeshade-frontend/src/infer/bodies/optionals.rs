//! Values that may be `undefined`, and what counts as true (Rules 4.12 and 7.1).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Builtin, Scalar, Type, UNDEFINED_INDEX};

use super::inference::Inference;
use crate::faults::{Checked, OperationFault, Reported};
use crate::syntax::{self, ExprKind as Syntax, Operator, Prefix};
use crate::typed::{ExprId, ExprKind, Lane, StmtKind, Traits, VariableKind};

const VALUE: u32 = 0;
const IS_PRESENT: u32 = 1;

impl<'db> Inference<'db> {
    pub fn absent(&mut self, at: Origin) -> ExprId {
        let ty = Type::optional(Type::F32);
        let lane = self.lane_for(&crate::typed::Leaf::Number, &ty);
        let absent = self.add_constant(ExprKind::Absent, ty, at);
        self.tree[absent].lane = lane;
        absent
    }

    fn is_absent(&self, id: ExprId) -> bool {
        self.tree[id].kind == ExprKind::Absent
    }

    /// Gives a value an optional type.
    pub fn as_optional(&mut self, id: ExprId, wanted: &Type, lane: Lane) -> Checked<ExprId> {
        let at = self.tree[id].origin;
        if self.is_absent(id) {
            self.tree[id].ty = wanted.clone();
            self.tree[id].lane = lane;
            return Ok(id);
        }
        if self.shares_type(id, wanted, lane) {
            return Ok(id);
        }
        let parts = match self.ty(id).payload() {
            Some(_) => self.parts_of(id, [VALUE, IS_PRESENT]),
            None => vec![id, self.boolean(true, at)],
        };
        let value = self.coerce_to(parts[0], wanted.payload().ok_or(Reported)?, lane)?;
        Ok(self.construct_open(wanted.clone(), lane, &[value, parts[1]], at))
    }

    /// The value of an optional. A missing number or vector traps, where it would be a silent zero.
    pub fn present(&mut self, id: ExprId) -> Checked<ExprId> {
        let Some(payload) = self.ty(id).payload().cloned() else { return Ok(id) };
        let at = self.tree[id].origin;
        if self.is_absent(id) {
            return self.fail(at, OperationFault::Undefined);
        }
        self.stop_waiting_for_type(id);
        if payload.scalar().is_none() {
            return Ok(self.part(id, VALUE, at));
        }
        let parts = self.parts_of(id, [VALUE, IS_PRESENT]);
        let only = self.construct_open(
            Type::array(payload, Some(1)),
            self.tree[parts[0]].lane,
            &parts[..1],
            at,
        );
        let [there, missing] =
            [0, UNDEFINED_INDEX].map(|index| self.integer_literal(index, Scalar::I32, at));
        let index = self.add(ExprKind::Conditional(parts[1], there?, missing?), Type::I32, at);
        Ok(self.element(only, index, at))
    }

    /// Types a value that is about to be tested. An element past the end is `undefined` there.
    pub fn tested(&mut self, expr: syntax::ExprId) -> Checked<ExprId> {
        self.tested_if(expr, Type::is_value)
    }

    /// The left side of `&&` or `||`, which on `bool` are plain operators.
    pub fn tested_unless_bool(&mut self, expr: syntax::ExprId) -> Checked<ExprId> {
        self.tested_if(expr, |element| element.is_value() && *element != Type::BOOL)
    }

    fn tested_if(
        &mut self,
        expr: syntax::ExprId,
        may_be_missing: fn(&Type) -> bool,
    ) -> Checked<ExprId> {
        let Syntax::Index(base, index) = *self.syntax(expr) else {
            return self.any_expr(expr, None);
        };
        self.tabulated(expr, |this| {
            let at = this.origin(expr);
            let list = this.expr(base, None)?;
            let is_tested = this.ty(list).element().is_some_and(may_be_missing);
            match is_tested && !this.wants_constant() {
                true => this.element_or_absent(list, index, false, at),
                false => this.index_into(list, index, at),
            }
        })
    }

    pub fn condition(&mut self, expr: syntax::ExprId) -> Checked<ExprId> {
        let value = self.truth(expr)?;
        self.coerce(value, &Type::BOOL)
    }

    /// Whether an expression counts as true. A vector of `bool` stays as it is.
    pub fn truth(&mut self, expr: syntax::ExprId) -> Checked<ExprId> {
        let Syntax::Binary(Operator::Plain(op), left, right) = *self.syntax(expr) else {
            return self.any_expr(expr, None).and_then(|value| self.truth_of(value));
        };
        if !op.short_circuits() {
            return self.any_expr(expr, None).and_then(|value| self.truth_of(value));
        }
        self.tabulated(expr, |this| {
            let first = this.truth(left)?;
            let second = this.conditionally(|this| this.truth(right))?;
            this.apply_operator(op, [first, second], [false; 2], Lane::Fixed, this.origin(expr))
        })
    }

    pub fn truth_of(&mut self, value: ExprId) -> Checked<ExprId> {
        let at = self.tree[value].origin;
        if let Some(number) = self.unplaced(value) {
            return Ok(self.boolean(number.value().abs() > 0.0, at));
        }
        let may_be_nan = self.traits(value).intersects(Traits::FLOATS | Traits::QUOTIENT);
        match self.ty(value).payload() {
            // What is missing is all zeros, so a scalar speaks for itself.
            Some(Type::Scalar(_))
                if !matches!(self.tree[value].lane, Lane::Choice(_))
                    && !self.is_waiting_for_type(value) =>
            {
                let payload = self.part(value, VALUE, at);
                self.truth_of(payload)
            }
            Some(_) => Ok(self.part(value, IS_PRESENT, at)),
            None if !self.is_number(value) => Ok(value),
            // NaN is false too.
            None if may_be_nan => {
                let size = self.builtin(Builtin::Abs, &mut [value], None, at)?;
                self.compare_with_zero(BinaryOp::Greater, size, at)
            }
            None => self.compare_with_zero(BinaryOp::NotEqual, value, at),
        }
    }

    /// `??`, `||` or `&&`, whose right side is only evaluated if the left does not decide.
    pub fn fall_back(
        &mut self,
        op: Operator,
        first: ExprId,
        right: syntax::ExprId,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let is_optional = self.ty(first).payload().is_some();
        let peer = self.ty(first).payload().filter(|ty| ty.scalar().is_none()).cloned();
        let second = self.conditionally(|this| this.any_expr(right, peer.as_ref().or(hint)))?;
        match op {
            Operator::Coalesce if !is_optional => return Ok(first),
            Operator::Plain(op) if !is_optional && !self.is_number(first) => {
                let second = self.present(second).and_then(|second| self.concrete(second))?;
                return self.apply_operator(op, [first, second], [false; 2], Lane::Fixed, at);
            }
            _ => self.stop_waiting_for_type(first),
        }
        let first = self.concrete(first)?;
        let shared = self.share(first);
        let decides = if op == Operator::Coalesce {
            self.part(shared, IS_PRESENT, at)
        } else {
            self.truth_of(shared)?
        };
        let mut kept = self.again(first);
        if op == Operator::Plain(BinaryOp::LogicalAnd) {
            return match *self.ty(second) {
                Type::BOOL => self.apply_operator(
                    BinaryOp::LogicalAnd,
                    [decides, second],
                    [false; 2],
                    Lane::Fixed,
                    at,
                ),
                _ => self.choose(decides, [second, kept], None, at),
            };
        }
        if is_optional {
            kept = self.part(kept, VALUE, at);
        }
        self.choose(decides, [kept, second], None, at)
    }

    /// What a spread leaves in a field: its own value, unless that is missing. `earlier` has been shared.
    pub fn overlaid(&mut self, earlier: ExprId, later: ExprId, at: Origin) -> Checked<ExprId> {
        let shared = self.share(later);
        let is_present = self.part(shared, IS_PRESENT, at);
        let mut arms = [self.again(later), self.again(earlier)];
        if self.ty(earlier).payload().is_none() {
            arms[0] = self.part(arms[0], VALUE, at);
        }
        self.choose(is_present, arms, None, at)
    }

    /// `===` or `!==`, which also take optionals and strings.
    pub fn equality(
        &mut self,
        op: BinaryOp,
        left: syntax::ExprId,
        right: syntax::ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        let first = if *self.syntax(right) == Syntax::Absent {
            self.tested(left)?
        } else {
            self.any_expr(left, None)?
        };
        let peer = self.lane_of(first).map(Type::Scalar);
        let second = if self.is_absent(first) {
            self.tested(right)?
        } else {
            self.any_expr(right, peer.as_ref())?
        };
        let mut operands = [first, second];
        if self.is_absent(first)
            || self.ty(first).payload().is_none()
                && self.ty(operands[1]).payload().is_some()
                && !self.is_absent(operands[1])
        {
            operands.reverse();
        }
        let [first, second] = operands;
        if !self.is_absent(second) && self.ty(first).payload().is_none() {
            return self.compare_present(op, first, second, at);
        }
        let first = self.settle(first)?;
        let first = match self.ty(first).payload() {
            Some(_) => first,
            None => self.as_optional(
                first,
                &Type::optional(self.ty(first).clone()),
                self.tree[first].lane,
            )?,
        };
        let differs = if self.is_absent(second) {
            self.part(first, IS_PRESENT, at)
        } else if self.ty(second).payload().is_some() {
            self.stop_waiting_for_type(first);
            self.stop_waiting_for_type(second);
            // What is missing is all zeros, so two missing values are equal.
            let [own, other] = [first, second].map(|side| self.parts_of(side, [VALUE, IS_PRESENT]));
            let unequal = self.compare_present(BinaryOp::NotEqual, own[0], other[0], at)?;
            let one_is_missing = self.operate(BinaryOp::NotEqual, own[1], other[1], at)?;
            self.operate(BinaryOp::LogicalOr, unequal, one_is_missing, at)?
        } else {
            self.stop_waiting_for_type(first);
            let parts = self.parts_of(first, [VALUE, IS_PRESENT]);
            let unequal = self.compare_present(BinaryOp::NotEqual, parts[0], second, at)?;
            let is_missing = self.prefix(Prefix::Not, parts[1], at)?;
            self.operate(BinaryOp::LogicalOr, unequal, is_missing, at)?
        };
        if op == BinaryOp::NotEqual { Ok(differs) } else { self.prefix(Prefix::Not, differs, at) }
    }

    fn compare_present(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        let mut operands = [left, right];
        let Some(lane) = self.united_choices(&operands) else {
            return self.operate(op, left, right, at);
        };
        for operand in &mut operands {
            *operand = self.coerce_to(*operand, &Type::I32, lane)?;
        }
        self.apply_operator(op, operands, [false; 2], Lane::Fixed, at)
    }

    /// `a?.b.c`: the whole is `undefined` if what stands before any `?.` is.
    pub fn chain(&mut self, whole: syntax::ExprId, at: Origin) -> Checked<ExprId> {
        let inner = |expr: &syntax::ExprId| match self.syntax(*expr) {
            Syntax::Member(object, ..)
            | Syntax::Index(object, _)
            | Syntax::Present(object)
            | Syntax::IfPresent(object) => Some(*object),
            Syntax::Call(call) => Some(call.callee),
            _ => None,
        };
        let is_untried = |expr: &syntax::ExprId| matches!(self.syntax(*expr), Syntax::IfPresent(_));
        let spine = std::iter::successors(Some(whole), inner)
            .take_while(|expr| self.chained.is_none_or(|(tried, _)| tried != *expr));
        let Some(link) = spine.filter(is_untried).last() else {
            return self.expr_or_nothing(whole, None);
        };
        let Syntax::IfPresent(object) = *self.syntax(link) else { return Err(Reported) };
        let object = self.tested(object)?;
        if self.ty(object).payload().is_none() {
            self.chained = Some((link, object));
            return self.chain(whole, at);
        }
        self.stop_waiting_for_type(object);
        self.sequence(at, |this| {
            let held = this.hold(object, VariableKind::Alias);
            let [is_present, value] = [IS_PRESENT, VALUE].map(|position| {
                let optional = this.read(held, at);
                this.part(optional, position, at)
            });
            this.chained = Some((link, value));
            let value =
                this.conditionally(|this| typeshade_ir::with_stack(|| this.chain(whole, at)))?;
            if *this.ty(value) == Type::Void {
                let (then, ()) = this.block(|this| this.push(StmtKind::Eval(value), at));
                this.push(StmtKind::If(is_present, then, Default::default()), at);
                return Ok(None);
            }
            let absent = this.absent(at);
            this.choose(is_present, [value, absent], None, at).map(Some)
        })
    }
}
