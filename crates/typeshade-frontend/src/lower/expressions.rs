//! Names, operators and builtins.

use typeshade_diagnostics::Origin;
use typeshade_ir::{
    self as ir, BinaryOp, Builtin, ExprId, GlobalKind, Literal, Root, StmtKind, Type, with_stack,
};

use super::lowering::{Binding, Lowering};
use crate::constants::{by_squaring, is_exact};
use crate::typed::{self, ExprKind, LogArg, Number, Operands, Spelling, VariableId};

impl Lowering<'_, '_> {
    pub fn expr(&mut self, id: typed::ExprId) -> ExprId {
        let expr = &self.tree[id];
        match expr.kind {
            ExprKind::Number(number) => self.number(number, &expr.ty, expr.origin),
            ExprKind::Variable(variable) => self.read(variable, expr.origin),
            _ => with_stack(|| self.sequence(expr.origin, |this| this.compound(id))),
        }
    }

    pub fn operands(&mut self, operands: Operands) -> ir::Args {
        self.tree[operands].iter().map(|operand| self.expr(*operand)).collect()
    }

    /// Lowers an expression, and leaves the statements that it needs in the block.
    pub fn compound(&mut self, id: typed::ExprId) -> ExprId {
        let typed::Expr { kind, ty, origin: at, .. } = &self.tree[id];
        let at = *at;
        let kind = match *kind {
            ExprKind::Number(_) | ExprKind::Variable(_) => return self.expr(id),
            ExprKind::Bool(value) => return self.output.literal(Literal::Bool(value), at),
            ExprKind::Global(ref global) => {
                if let GlobalKind::Workgroup { length: Some(length) } = &global.kind {
                    self.mention(length, at);
                }
                return self.mention(global, at);
            }
            ExprKind::Part(whole, position) => {
                let whole = self.expr(whole);
                match self.ty(whole) {
                    Type::Struct(_) => ir::ExprKind::Field(whole, position),
                    Type::Vector(..) => ir::ExprKind::Swizzle(whole, [position as u8, 0, 0, 0]),
                    _ => ir::ExprKind::Index(
                        whole,
                        self.output.literal(Literal::I32(position as i32), at),
                    ),
                }
            }
            ExprKind::Swizzle(vector, lanes) => ir::ExprKind::Swizzle(self.expr(vector), lanes),
            ExprKind::Index(base, index) => {
                let [list, position] = [self.expr(base), self.index(base, index, at)];
                if self.ty(list).stack_items().is_some() {
                    return self.stacked_element(list, position, at);
                }
                ir::ExprKind::Index(list, position)
            }
            ExprKind::Length(array) => return self.length(array, ty, at),
            ExprKind::Unary(op, operand) => ir::ExprKind::Unary(op, self.expr(operand)),
            ExprKind::Binary(op, left, right) => {
                ir::ExprKind::Binary(op, self.expr(left), self.expr(right))
            }
            ExprKind::Power(base, exponent) => return self.power(id, base, exponent),
            ExprKind::Conditional(test, yes, no) => {
                ir::ExprKind::Conditional(self.expr(test), self.expr(yes), self.expr(no))
            }
            ExprKind::Convert(operand) if self.tree.ty(operand) == ty => return self.expr(operand),
            ExprKind::Convert(operand) => ir::ExprKind::Convert(self.expr(operand)),
            ExprKind::Builtin(Builtin::Bitcast, operands)
                if self.tree.ty(self.tree[operands][0]) == ty =>
            {
                return self.expr(self.tree[operands][0]);
            }
            ExprKind::Builtin(builtin, operands) => self.builtin(builtin, operands),
            ExprKind::Construct(parts) => ir::ExprKind::Construct(self.operands(parts)),
            ExprKind::Object(ref entries) => ir::ExprKind::Construct(self.object(entries, ty)),
            ExprKind::Repeat { value, count } => return self.repeat(id, value, count),
            ExprKind::Absent => return self.zero(ty.clone(), at),
            ExprKind::Share(whole) => {
                let value = self.expr(whole);
                let [first, again] = self.share(value);
                self.shared.insert(whole, again);
                return first;
            }
            ExprKind::Again(first) if let Some(&again) = self.shared.get(&first) => {
                return self.output.duplicate(again);
            }
            ExprKind::Call { callee, has_receiver, operands } => {
                return self.call(id, callee, has_receiver, operands);
            }
            ExprKind::ArrayMethod(ref call) => return self.array_method(call, ty, at),
            ExprKind::Push(array, value) => return self.push_onto(array, value, at),
            ExprKind::Log(method, ref args) => {
                let args = self.log_args(args);
                self.push(StmtKind::Log(method, args), at);
                return self.zero(Type::Void, at);
            }
            ExprKind::Assign(assignment) => {
                return self
                    .assignment(assignment, at)
                    .unwrap_or_else(|| self.zero(Type::Void, at));
            }
            ExprKind::Previous(_) if let Some(previous) = self.previous.take() => return previous,
            ExprKind::Sequence(block, value) => {
                self.tree[block].iter().for_each(|statement| self.statement(statement));
                return value
                    .map(|value| self.expr(value))
                    .unwrap_or_else(|| self.zero(Type::Void, at));
            }
            // The rest have an error, or belong to a call or an assignment, which lowers them.
            ExprKind::Broken
            | ExprKind::Again(_)
            | ExprKind::Previous(_)
            | ExprKind::Reference(..)
            | ExprKind::Callback(_)
            | ExprKind::Default(_)
            | ExprKind::Accessor(_) => return self.hole(ty.clone(), at),
        };
        let made = self.output.add(kind, ty.clone(), at);
        if self.tree.is_constant(id) && self.tree[id].kind.computes() {
            self.fold(id, made)
        } else {
            made
        }
    }

    /// A number, under the name of its constant if that has the same type.
    fn number(&mut self, number: Number, ty: &Type, at: Origin) -> ExprId {
        let name = number
            .constant
            .filter(|name| number.spelling == Spelling::Name && self.tree.ty(*name) == ty);
        match name.map(|name| &self.tree[name].kind) {
            Some(ExprKind::Global(global)) => return self.mention(global, at),
            Some(ExprKind::Variable(variable))
                if let Binding::Local(local) = *self.binding(*variable) =>
            {
                self.state_mut(local).is_unused_name = false;
                return self.output.local(local, at);
            }
            _ => {}
        }
        match ty.scalar().and_then(|lane| number.literal(lane).ok()) {
            Some(literal) => self.output.literal(literal, at),
            None => self.hole(ty.clone(), at),
        }
    }

    #[inline]
    pub fn read(&mut self, variable: VariableId, at: Origin) -> ExprId {
        match *self.binding(variable) {
            Binding::Local(local) => self.output.local(local, at),
            Binding::Place(place) => self.again(place, at),
            Binding::Once(value) => {
                self.writes += u32::from(self.is_writing(value));
                value
            }
            Binding::Unset | Binding::Callback(_) => {
                match self.tree[variable].initial.and_then(|value| self.tree.literal(value)) {
                    Some(literal) => self.output.literal(literal, at),
                    None => self.hole(self.tree[variable].ty.clone(), at),
                }
            }
        }
    }

    /// Whether a constant does more than give its value, as `rows[i].length` does (Rule 11.21).
    pub fn acts(&self, constant: ExprId) -> bool {
        self.has_acting_constant && (self.may_trap(constant) || self.is_writing(constant))
    }

    /// An operation on constants stays as written if that names a constant and means the same on
    /// every target. Otherwise its value replaces it (Rule 7.4).
    fn fold(&mut self, id: typed::ExprId, made: ExprId) -> ExprId {
        let Some(value) = self.tree.value(id).filter(|_| !self.acts(made)) else { return made };
        let mut names_constant = false;
        let output = &self.output;
        output[made].kind.for_each_operand(|operand| {
            names_constant |= !matches!(output[*operand].kind, ir::ExprKind::Literal(_))
        });
        if names_constant && is_exact(self.tree, id, &value) {
            return made;
        }
        self.output.constant(&value, self.tree.ty(id), self.tree[id].origin)
    }

    /// Code for a parameter without a length may test the length before it uses a constant index.
    /// In the copy for a shorter array, a target would refuse that index, so it is hidden.
    fn index(&mut self, base: typed::ExprId, index: typed::ExprId, at: Origin) -> ExprId {
        let position = self.expr(index);
        let is_past_end = || {
            self.tree
                .integer(index)
                .zip(self.tree.ty(base).part_count())
                .is_some_and(|(at, length)| at >= length.into())
        };
        if self.tree.is_written_unsized(base)
            && self.tree.ty(base).stack_items().is_none()
            && is_past_end()
        {
            return self.sequence(at, |this| this.keep("_at", position));
        }
        position
    }

    /// An element of a stack. One past those in use gets an index that traps (Rule 8.24).
    fn stacked_element(&mut self, stack: ExprId, position: ExprId, at: Origin) -> ExprId {
        let is_placed = self.output.root(stack).is_some();
        let stack = if is_placed { stack } else { self.keep("_list", stack) };
        // Everything goes into the index, so that the element is still a place.
        let checked = self.sequence(at, |this| {
            let position = this.output.convert(position, ir::Scalar::U32);
            let [asked, again] = this.share(position);
            let whole = this.output.duplicate(stack);
            let count = this.output.part(whole, 1);
            let exists = this.output.binary(BinaryOp::Less, asked, count);
            let nowhere = this.output.literal(Literal::U32(ir::UNUSED_INDEX as u32), at);
            this.output.add(ir::ExprKind::Conditional(exists, again, nowhere), Type::U32, at)
        });
        let items = self.output.part(stack, 0);
        self.output.element(items, checked, at)
    }

    fn length(&mut self, array: typed::ExprId, ty: &Type, at: Origin) -> ExprId {
        let array = self.expr(array);
        if self.ty(array).stack_items().is_some() {
            return self.output.part(array, 1);
        }
        let Some(length) = self.ty(array).part_count() else {
            return self.unsized_length(array, at);
        };
        let may_trap = self.may_trap(array);
        if may_trap && self.output.root(array).is_none() || self.is_writing(array) {
            self.has_acting_constant = true;
            self.keep("_list", array);
        } else if may_trap {
            self.has_acting_constant = true;
            return self.output.add(
                ir::ExprKind::Builtin(Builtin::ArrayLength, [array].into_iter().collect()),
                Type::I32,
                at,
            );
        }
        self.output.literal(
            if *ty == Type::U32 { Literal::U32(length) } else { Literal::I32(length as i32) },
            at,
        )
    }

    pub fn unsized_length(&mut self, array: ExprId, at: Origin) -> ExprId {
        if let ir::ExprKind::Global(global) = &self.output[array].kind
            && let GlobalKind::Workgroup { length: Some(length) } = global.kind.clone()
        {
            return self.mention(&length, at);
        }
        self.output.add(
            ir::ExprKind::Builtin(Builtin::ArrayLength, [array].into_iter().collect()),
            Type::U32,
            at,
        )
    }

    fn builtin(&mut self, builtin: Builtin, operands: Operands) -> ir::ExprKind {
        let args = self.operands(operands);
        if builtin.writes_first_operand() {
            self.mark_written(args[0]);
        }
        let kind = ir::ExprKind::Builtin(builtin, args);
        self.writes += u32::from(kind.is_writing());
        kind
    }

    /// Rule 7.2, row 4.
    fn power(&mut self, id: typed::ExprId, base: typed::ExprId, exponent: i32) -> ExprId {
        let typed::Expr { ty, origin: at, .. } = &self.tree[id];
        let base = self.expr(base);
        if let Some(value) = self.tree.value(id).filter(|_| !self.acts(base)) {
            return self.output.constant(&value, ty, *at);
        }
        let reusable = |this: &mut Self, factor: ExprId| {
            use ir::ExprKind::{Field, Local, Swizzle};
            let is_plain = this
                .steps(factor)
                .all(|step| matches!(this.output[step].kind, Local(_) | Field(..) | Swizzle(..)));
            if is_plain && this.output.root(factor).is_some() {
                factor
            } else {
                this.keep("_base", factor)
            }
        };
        let operate = |this: &mut Self, op, left, right| {
            this.output.add(ir::ExprKind::Binary(op, left, right), ty.clone(), *at)
        };
        let multiply = |this: &mut Self, left: &ExprId, right: &ExprId| {
            let [left, right] = [left, right].map(|factor| this.output.duplicate(*factor));
            operate(this, BinaryOp::Multiply, left, right)
        };
        let one = Literal::from_f64(ty.scalar().unwrap_or(ir::Scalar::F32), 1.0);
        if exponent == 0 {
            reusable(self, base);
            let one = self.output.literal(one, *at);
            let lanes = ir::ExprKind::Construct([one].into_iter().collect());
            return if matches!(ty, Type::Scalar(_)) {
                one
            } else {
                self.output.add(lanes, ty.clone(), *at)
            };
        }
        let product = by_squaring(self, base, exponent.unsigned_abs(), &reusable, &multiply);
        if exponent > 0 {
            return product;
        }
        let one = self.output.literal(one, *at);
        operate(self, BinaryOp::Divide, one, product)
    }

    fn push_onto(&mut self, array: typed::ExprId, value: typed::ExprId, at: Origin) -> ExprId {
        let array = self.expr(array);
        let value = self.expr(value);
        let Some(Root::Local(list)) = self.output.root(array) else {
            return self.hole(Type::Void, at);
        };
        self.mark_written(array);
        self.pushed.push(list);
        self.push(StmtKind::Push(list, value), at);
        self.zero(Type::Void, at)
    }

    fn log_args(&mut self, args: &[LogArg]) -> Vec<ir::LogArg> {
        let lower = |arg: &LogArg| match arg {
            LogArg::Label(text) => ir::LogArg::Label(text.clone()),
            LogArg::Value(value) => ir::LogArg::Value(self.expr(*value)),
            LogArg::Template(parts) => ir::LogArg::Template(self.log_args(parts)),
        };
        args.iter().map(lower).collect()
    }
}
