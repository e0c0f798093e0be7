//! Assignments and increments. Whether their targets may be written is for `check` to say.

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Name, Scalar, Type};

use super::coercion::hint_for;
use super::inference::Inference;
use super::members::Holder;
use super::operators::shifts;
use super::target::Operand;
use crate::faults::{Checked, ClassFault, DeclarationFault, OperationFault, Reported};
use crate::infer::context::Purpose;
use crate::resolve::qualified_name;
use crate::syntax::{self, DeclKind, ExprKind as Syntax, Operator};
use crate::typed::{
    Access, Accessor, AssignForm, Assignment, ExprId, ExprKind, Lane, Number, Spelling, Traits,
    VariableKind, Yields,
};

impl<'db> Inference<'db> {
    /// `=`, a compound assignment, `++` or `--`.
    pub fn assignment(&mut self, expr: syntax::ExprId, yields: Yields) -> Checked<ExprId> {
        let at = self.origin(expr);
        match *self.syntax(expr) {
            Syntax::Assign(target, op, value) => {
                self.assign(target, op, Operand::Syntax(value), yields, at)
            }
            Syntax::Update { target, op, .. } => {
                let one = self.add_number(Number::new(1.0, false), at);
                // A number that is only stepped is a whole value (Rule 5.1).
                self.tree[one].kind = ExprKind::Number(Number {
                    spelling: Spelling::Counted,
                    ..Number::new(1.0, false)
                });
                self.assign(target, Some(Operator::Plain(op)), Operand::Typed(one), yields, at)
            }
            _ => Err(Reported),
        }
    }

    pub fn assign(
        &mut self,
        target: syntax::ExprId,
        op: Option<Operator>,
        source: Operand,
        yields: Yields,
        at: Origin,
    ) -> Checked<ExprId> {
        if self.wants_constant() {
            return self.fail(
                at,
                DeclarationFault::NotConstant { name: self.frame.types.decl.name(self.db).clone() },
            );
        }
        let waiting = self.function.waiting_operands.len();
        let target = self.assignment_target(target, op.is_some())?;
        // A target is a place, not a value to hold.
        self.function.waiting_operands.truncate(waiting);
        if self.tree.is_constant(target) || !self.ty(target).is_value() {
            return self.hopeless_assignment(self.narrow_element(target).unwrap_or(target), at);
        }
        if let Some(element) = self.narrow_element(target) {
            return self.assign_narrow(element, op, source, yields, at);
        }
        let source = if op.is_none() { self.type_by_first_store(target, source)? } else { source };
        let ty = self.ty(target).clone();
        let lane = self.tree[target].lane;
        let outer = self.storing;
        self.storing = self.open_number(target);
        let value = self.assigned_value(target, op, source, at);
        self.storing = outer;
        let (form, value) = value?;
        let value = self.rounded_for(target, value);
        let value = self.coerce_to(value, &ty, lane)?;
        let yields = if matches!(form, AssignForm::Logical(_)) { Yields::Nothing } else { yields };
        let kind = ExprKind::Assign(Assignment { target, value, form, yields });
        Ok(match (yields, self.getter_call(target)) {
            (Yields::Nothing, _) => self.add(kind, Type::Void, at),
            (Yields::OldValue, Some(get)) => {
                self.add_open(kind, self.ty(get).clone(), self.tree[get].lane, at)
            }
            _ => self.add_open(kind, ty, lane, at),
        })
    }

    /// The value's type would only be a second fault. `check` finds the first, or learns that the
    /// constant is a static field that is a variable after all (Rule 8.13).
    fn hopeless_assignment(&mut self, target: ExprId, at: Origin) -> Checked<ExprId> {
        if self.purpose == Some(Purpose::FieldType) {
            return Ok(target);
        }
        let value = self.add(ExprKind::Broken, self.ty(target).clone(), at);
        let assignment =
            Assignment { target, value, form: AssignForm::Plain, yields: Yields::Nothing };
        self.add(ExprKind::Assign(assignment), Type::Void, at);
        Err(Reported)
    }

    fn getter_call(&self, target: ExprId) -> Option<ExprId> {
        if let ExprKind::Accessor(accessor) = &self.tree[target].kind { accessor.get } else { None }
    }

    fn assigned_value(
        &mut self,
        target: ExprId,
        op: Option<Operator>,
        source: Operand,
        at: Origin,
    ) -> Checked<(AssignForm, ExprId)> {
        let Some(op) = op else {
            let hint = hint_for(self.ty(target), self.tree[target].lane).cloned();
            return Ok((AssignForm::Plain, self.any_operand(source, hint.as_ref())?));
        };
        let old = self.getter_call(target).unwrap_or(target);
        let previous = self.add_open(
            ExprKind::Previous(old),
            self.ty(old).clone(),
            self.tree[old].lane,
            self.tree[old].origin,
        );
        let falls_back = op == Operator::Coalesce
            || matches!(op, Operator::Plain(op) if op.short_circuits() && *self.ty(previous) != Type::BOOL);
        if let (true, Operand::Syntax(value)) = (falls_back, source) {
            return Ok((AssignForm::Computed, self.fall_back(op, previous, value, None, at)?));
        }
        let previous = self.present(previous)?;
        let form = match op {
            Operator::Plain(op) if op.short_circuits() => {
                self.coerce(previous, &Type::BOOL)?;
                return Ok((
                    AssignForm::Logical(op),
                    self.conditionally(|this| this.operand(source, None))?,
                ));
            }
            Operator::Plain(_) => AssignForm::Operator,
            Operator::Power | Operator::UnsignedShift | Operator::Coalesce => AssignForm::Computed,
        };
        let is_number =
            matches!(self.ty(previous).lanes(), Some((_, lane)) if lane != Scalar::Bool);
        if matches!(source, Operand::Typed(_)) && !is_number {
            return self.fail(at, OperationFault::CannotStep { ty: self.ty(previous).clone() });
        }
        let lane = self.lane_of(previous);
        let right =
            self.operand(source, lane.filter(|_| !shifts(op)).map(Type::Scalar).as_ref())?;
        if let Operator::Plain(op) = op
            && let Some(word) =
                self.open_number(previous).filter(|_| self.updates_word(previous, op, right))
        {
            self.flow(right, word)?;
            return Ok((
                form,
                self.apply_operator(op, [previous, right], [false; 2], Lane::Open(word), at)?,
            ));
        }
        // A written step leaves a number what it is, so it is no reason for that to grow.
        if let (Operator::Plain(op @ (BinaryOp::Add | BinaryOp::Subtract)), Some(unknown)) =
            (op, self.open_number(previous))
            && self
                .unplaced(right)
                .is_some_and(|step| !step.is_inexact_quotient() && !step.is_wide())
        {
            self.flow(right, unknown)?;
            self.unknowns.bring(
                unknown,
                if op == BinaryOp::Subtract { Traits::DIFFERENCE } else { Traits::empty() },
            );
            return Ok((
                form,
                self.apply_operator(op, [previous, right], [false; 2], Lane::Open(unknown), at)?,
            ));
        }
        Ok((form, self.binary(op, previous, right, lane, at)?))
    }

    /// Whether an element of an `Int32Array` or a `Uint32Array` can be updated in its own type,
    /// which keeps the form that the kernel proof knows.
    fn updates_word(&mut self, element: ExprId, op: BinaryOp, operand: ExprId) -> bool {
        let is_whole = !self.traits(operand).intersects(Traits::FLOATS | Traits::QUOTIENT)
            && !self.unplaced(operand).is_some_and(Number::is_inexact_quotient);
        let wraps_alike = match op {
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => true,
            BinaryOp::Add | BinaryOp::Subtract => is_whole,
            _ => false,
        };
        wraps_alike && self.is_number(operand) && self.is_word(self.tree[element].lane)
    }

    pub fn any_operand(&mut self, operand: Operand, hint: Option<&Type>) -> Checked<ExprId> {
        match operand {
            Operand::Syntax(expr) => self.any_expr(expr, hint),
            Operand::Typed(value) => Ok(value),
        }
    }

    pub fn operand(&mut self, operand: Operand, hint: Option<&Type>) -> Checked<ExprId> {
        match operand {
            Operand::Syntax(expr) => self.expr(expr, hint),
            Operand::Typed(value) => Ok(value),
        }
    }

    /// What the left side of an assignment names. `reads` says that its old value is needed.
    fn assignment_target(&mut self, target: syntax::ExprId, reads: bool) -> Checked<ExprId> {
        let at = self.origin(target);
        let (Syntax::Member(object, name, node), None) =
            (self.syntax(target), self.meaning(target))
        else {
            return self.any_expr(target, None);
        };
        let receiver = self.receiver(*object)?;
        let Some(holder) = self.holder(receiver, at)? else {
            let named = self.member(receiver, name, self.at(*node), at)?;
            return self.value_of(named, target);
        };
        let member = self.find_member(&holder, name, false, self.at(*node))?;
        match member.kind {
            DeclKind::Getter | DeclKind::Setter => self.accessor(holder, name, reads, at),
            DeclKind::Field if member.is_static && member.level > 0 => {
                let declared = qualified_name(self.db, member.decl, '.');
                let through_super = holder.from_level > 0;
                self.fail(
                    at,
                    ClassFault::InheritedStaticAssigned {
                        name: name.clone(),
                        declared,
                        through_super,
                    },
                )
            }
            _ => self
                .member_of_class(&holder, member, name, at)
                .and_then(|named| self.value_of(named, target)),
        }
    }

    fn accessor(
        &mut self,
        holder: Holder<'db>,
        name: &Name,
        reads: bool,
        at: Origin,
    ) -> Checked<ExprId> {
        let object = holder
            .object
            .map(|object| (object, self.name_value("_object", object, VariableKind::Alias)));
        let again = |this: &mut Self| Holder {
            object: object.map(|(object, alias)| this.read(alias, this.tree[object].origin)),
            ..holder
        };
        let get = match reads {
            true => Some(again(self)).map(|holder| self.get(&holder, name, at)).transpose()?,
            false => None,
        };
        let Some(setter) = holder.half(name, DeclKind::Setter) else {
            return self.fail(at, ClassFault::NoSetter { name: name.clone() });
        };
        let holder = again(self);
        let setter = self.member_target(&holder, setter)?;
        let ty =
            self.param_type(&setter, setter.signature.params.first().ok_or(Reported)?, None, &[])?;
        let argument =
            self.add_variable(name.clone(), ty.clone(), VariableKind::Held, Access::Shared, at);
        let value = self.read(argument, at);
        let set = self.call(setter, &[], &[Operand::Typed(value)], at)?;
        Ok(self.add_open(
            ExprKind::Accessor(Box::new(Accessor { object, get, set, argument })),
            ty,
            Lane::Fixed,
            at,
        ))
    }
}
