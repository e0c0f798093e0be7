//! Array literals and tuples (Rule 7.2, row 8; Rule 4.11).

use typeshade_diagnostics::Origin;
use typeshade_ir::Type;

use super::inference::Inference;
use super::target::Operand;
use crate::faults::{Checked, OperationFault};
use crate::syntax::{self, Call, ExprKind as Syntax};
use crate::typed::{ExprId, ExprKind, Lane, Leaf, is_tuple, tuple_type};

/// A part of a literal: one value, or a spread list whose length only the run knows.
#[derive(Clone, Copy)]
pub enum Piece {
    One(ExprId),
    Many(ExprId),
}

impl<'db> Inference<'db> {
    /// The parts of a struct or a sized array at the given positions, evaluating it once.
    pub fn parts_of(
        &mut self,
        whole: ExprId,
        positions: impl IntoIterator<Item = u32>,
    ) -> Vec<ExprId> {
        let at = self.tree[whole].origin;
        let part = |(number, position)| {
            let base = if number == 0 { self.share(whole) } else { self.again(whole) };
            self.part(base, position, at)
        };
        positions.into_iter().enumerate().map(part).collect()
    }

    /// The number of elements of a sized array, a vector, a matrix or a tuple.
    pub fn fixed_length(&self, list: ExprId) -> Option<u32> {
        let ty = self.ty(list);
        ty.part_count().filter(|_| !matches!(ty, Type::Struct(_)) || is_tuple(self.db, ty))
    }

    pub fn elements_of(&mut self, list: ExprId) -> Checked<Vec<ExprId>> {
        match self.fixed_length(list) {
            Some(length) => Ok(self.parts_of(list, 0..length)),
            None => self.fail(self.tree[list].origin, OperationFault::SpreadOfNoArray),
        }
    }

    /// The elements of the operand of `...`.
    pub fn spread(&mut self, operand: syntax::ExprId) -> Checked<Vec<ExprId>> {
        self.typed(operand).and_then(|list| self.elements_of(list))
    }

    pub fn array_literal(
        &mut self,
        elements: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        if let Some(tuple) = hint
            .filter(|ty| is_tuple(self.db, ty) && ty.part_count() == Some(elements.len() as u32))
        {
            let element = |(written, position): (&syntax::ExprId, u32)| {
                let (ty, lane) = self.part_type(tuple, Lane::Fixed, position);
                self.expr_for(*written, &ty, lane)
            };
            let parts = elements.iter().zip(0..).map(element).collect::<Checked<Vec<_>>>()?;
            return Ok(self.construct(tuple.clone(), &parts, at));
        }
        let element = hint.and_then(Type::element);
        let mut pieces = Vec::with_capacity(elements.len());
        let mut peer = None;
        for &written in elements {
            let Syntax::Spread(list) = *self.syntax(written) else {
                let value = self.any_expr(written, element.or(peer.as_ref()))?;
                peer = peer.or_else(|| self.fixed_type(value).cloned());
                pieces.push(Piece::One(value));
                continue;
            };
            let list = self.typed(list)?;
            match self.fixed_length(list) {
                None if self.ty(list).element().is_some() => pieces.push(Piece::Many(list)),
                _ => pieces.extend(self.elements_of(list)?.into_iter().map(Piece::One)),
            }
        }
        let values = pieces
            .iter()
            .map(|piece| if let Piece::One(value) = piece { Some(*value) } else { None });
        let Some(mut parts) = values.collect::<Option<Vec<_>>>() else {
            return self.joined(&pieces, at);
        };
        match hint {
            Some(stack) if stack.stack_items().is_some() => {
                return self.stack_of(stack, &parts, at);
            }
            Some(Type::Array(wanted)) if wanted.length.is_none() && parts.is_empty() => {
                return self.stack_of(
                    &Type::stack(wanted.element.clone(), crate::limits::STACK_CAPACITY),
                    &[],
                    at,
                );
            }
            Some(Type::Array(wanted))
                if let Some(wanted) =
                    wanted.length.filter(|length| *length as usize != parts.len()) =>
            {
                return self.fail(at, OperationFault::ListLength { given: parts.len(), wanted });
            }
            _ => {}
        }
        // Strings and optional numbers have a lane that only their position knows.
        let Some(element) = element.filter(|element| {
            element.payload().is_none() && !parts.iter().any(|part| self.texts_of(*part).is_some())
        }) else {
            return self.list_of(parts, at);
        };
        for part in &mut parts {
            *part = self.coerce_declared(*part, element, Lane::Fixed)?;
        }
        self.array_of(element.clone(), Lane::Fixed, &parts, at)
    }

    /// An array of values, or a tuple if they are of different kinds.
    pub fn list_of(&mut self, mut parts: Vec<ExprId>, at: Origin) -> Checked<ExprId> {
        if parts.is_empty() {
            return self.fail(at, OperationFault::EmptyList);
        }
        let kind = |part: &ExprId| {
            (
                self.is_number(*part),
                std::mem::discriminant(self.ty(*part)),
                self.texts_of(*part).is_some(),
            )
        };
        let mut present = parts.iter().filter(|part| {
            self.tree[**part].kind != ExprKind::Absent && self.ty(**part).payload().is_none()
        });
        if present.next().map(kind).is_some_and(|first| present.any(|part| kind(part) != first)) {
            return self.tuple_of(parts, at);
        }
        let (element, lane) = self.common_type(&mut parts, None)?;
        self.array_of(element, lane, &parts, at)
    }

    fn array_of(
        &mut self,
        element: Type,
        lane: Lane,
        parts: &[ExprId],
        at: Origin,
    ) -> Checked<ExprId> {
        if !element.is_value() {
            return self.fail(at, OperationFault::ListOfNoValues { element });
        }
        let ty = self.cx.array_type(element, Some(parts.len() as u32), at)?;
        Ok(self.construct_open(ty, lane, parts, at))
    }

    /// A value as the field of a struct that has no declaration.
    pub fn as_field(&mut self, value: ExprId) -> Checked<(ExprId, Type, Leaf)> {
        let value = self.widened_choice(value).and_then(|value| self.settle(value))?;
        if !self.ty(value).is_value() {
            return self.fail(
                self.tree[value].origin,
                OperationFault::ListOfNoValues { element: self.ty(value).clone() },
            );
        }
        Ok((value, self.ty(value).clone(), self.leaf_of(self.tree[value].lane)))
    }

    pub fn tuple_of(&mut self, parts: Vec<ExprId>, at: Origin) -> Checked<ExprId> {
        let fields =
            parts.into_iter().map(|part| self.as_field(part)).collect::<Checked<Vec<_>>>()?;
        let parts: Vec<_> = fields.iter().map(|(value, ..)| *value).collect();
        let ty = self.cx.within_limits(
            tuple_type(self.db, fields.into_iter().map(|(_, ty, leaf)| (ty, leaf))),
            at,
        )?;
        Ok(self.construct(ty, &parts, at))
    }

    /// What a rest parameter is given.
    pub fn rest_list(&mut self, args: &[Operand], at: Origin) -> Checked<ExprId> {
        match args.iter().map(|arg| self.any_operand(*arg, None)).collect::<Checked<Vec<_>>>()? {
            none if none.is_empty() => self.stack_of(&Type::stack(Type::F32, 1), &[], at),
            parts => self.list_of(parts, at),
        }
    }

    /// `array<T, N>(...)` and `array(...)`.
    pub fn construct_array(
        &mut self,
        call: &'db Call,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let ty = match &call.type_args[..] {
            [] => hint.filter(|ty| matches!(ty, Type::Array(_))).cloned(),
            [element, length @ ..] => {
                let element = self.cx.resolve_element_type(&self.frame.types, element)?;
                let length = length
                    .first()
                    .map(|length| self.cx.array_length(&self.frame.types, length))
                    .transpose()?;
                Some(self.cx.array_type(element, length, at)?)
            }
        };
        match ty {
            Some(ty) if call.args.is_empty() && ty.is_value() => {
                self.cx.check_value_size(&ty, at)?;
                Ok(self.construct(ty, &[], at))
            }
            _ if call.args.is_empty() => self.fail(at, OperationFault::ArrayWithoutSize),
            _ => self.array_literal(&call.args, ty.as_ref(), at),
        }
    }
}
