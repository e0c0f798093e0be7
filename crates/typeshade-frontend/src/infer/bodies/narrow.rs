//! The elements of arrays of narrow integers (Rule 4.9).
//!
//! Such an element is a place of its narrow type. [`Inference::as_read`] converts it to what it is
//! read as, and [`Inference::storable`] says what it takes.

use typeshade_diagnostics::Origin;
use typeshade_ir::{Scalar, Type};

use super::inference::Inference;
use super::target::Operand;
use crate::faults::Checked;
use crate::syntax::Operator;
use crate::typed::{AssignForm, Assignment, ExprId, ExprKind, Lane, Number, NumberKind, Yields};

pub fn is_narrow_integer(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::Narrow(narrow)) if narrow.range().is_some())
}

/// The type that an element is read as.
pub fn read_type(element: Type) -> Type {
    if is_narrow_integer(&element) { Type::I32 } else { element }
}

fn is_fraction(number: Number) -> bool {
    number.float || number.value().fract() != 0.0
}

impl Inference<'_> {
    /// The value of a part, which is a whole value if that is a narrow integer.
    pub fn as_read(&mut self, part: ExprId) -> ExprId {
        if !is_narrow_integer(self.ty(part)) {
            return part;
        }
        let whole = self.lane_of_kind(NumberKind::Whole);
        self.derive(ExprKind::Convert(part), Type::I32, whole, self.tree[part].origin)
    }

    /// The element that [`Self::as_read`] made a value of.
    pub fn narrow_element(&self, value: ExprId) -> Option<ExprId> {
        match self.tree[value].kind {
            ExprKind::Convert(element) if is_narrow_integer(self.ty(element)) => Some(element),
            _ => None,
        }
    }

    /// Asks that a value be one that an element takes: any number but an `f64`.
    fn storable(&mut self, value: ExprId) -> Checked<ExprId> {
        if let Some(number) = self.unplaced(value) {
            let lane = if is_fraction(number) { Scalar::F32 } else { number.integer_type() };
            return self.place_number(value, lane);
        }
        if let Some(unknown) = self.open_number(value) {
            self.unknowns.class(unknown).uses |= crate::typed::Uses::EXACT;
            if self.traits(value).contains(crate::typed::Traits::DOUBLE) {
                return Ok(self.convert(value, Scalar::F32));
            }
        }
        match self.ty(value) {
            Type::Scalar(lane) if !matches!(lane, Scalar::Bool | Scalar::F64) => Ok(value),
            _ => Err(self.mismatch(value, &Type::I32)),
        }
    }

    /// A number as an element of a type holds it.
    pub fn stored_as(&mut self, value: ExprId, element: &Type) -> Checked<ExprId> {
        let value = self.storable(value)?;
        Ok(self.derive(
            ExprKind::Convert(value),
            element.clone(),
            Lane::Fixed,
            self.tree[value].origin,
        ))
    }

    /// An element of an array of `f16` takes any 32-bit number, as that of a `Float16Array` does.
    pub fn rounded_for(&mut self, target: ExprId, value: ExprId) -> ExprId {
        let is_element = *self.ty(target) == Type::Scalar(Scalar::F16)
            && self.tree.base(target).is_some_and(|base| matches!(self.ty(base), Type::Array(_)));
        let is_word = matches!(self.fixed_type(value), Some(&Type::F32 | &Type::I32 | &Type::U32));
        if is_element && is_word { self.convert(value, Scalar::F16) } else { value }
    }

    /// An assignment to an element. As in JavaScript, its own value is the number before the store
    /// wraps it, so `lower` adds that conversion.
    pub fn assign_narrow(
        &mut self,
        target: ExprId,
        op: Option<Operator>,
        source: Operand,
        yields: Yields,
        at: Origin,
    ) -> Checked<ExprId> {
        let operand = self.operand(source, None)?;
        let (form, value) = match op {
            Some(op) => {
                (AssignForm::Computed, self.combined_with_element(target, op, operand, at)?)
            }
            None => (AssignForm::Plain, operand),
        };
        let value = self.storable(value)?;
        let kind = ExprKind::Assign(Assignment { target, value, form, yields });
        Ok(match yields {
            Yields::Nothing => self.add(kind, Type::Void, at),
            Yields::NewValue => {
                self.add_open(kind, self.ty(value).clone(), self.tree[value].lane, at)
            }
            Yields::OldValue => {
                let old = self.add(kind, self.ty(target).clone(), at);
                self.as_read(old)
            }
        })
    }

    /// The value of `element op operand`, as JavaScript computes it.
    fn combined_with_element(
        &mut self,
        element: ExprId,
        op: Operator,
        operand: ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        let ty = self.ty(element).clone();
        let previous = self.add(ExprKind::Previous(element), ty, self.tree[element].origin);
        let previous = self.as_read(previous);
        let operand = self.as_number(operand)?;
        self.binary(op, previous, operand, None, at)
    }
}
