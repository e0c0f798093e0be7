//! Casts, and the constructors of vectors, matrices and arrays.

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{ExprKind, Literal, Scalar, Type, Value};

use super::operators::Peers;
use super::{Infer, Number, Operand, Typed, Written};
use crate::context::Checked;
use crate::syntax::{self, Call};

impl<'db> Infer<'db> {
    pub(super) fn construct_numeric(
        &mut self,
        ty: Type,
        open: bool,
        call: &'db Call,
        at: Origin,
    ) -> Checked<Typed> {
        let ty = self.cx.with_lane_argument(&self.frame.types, ty, open, &call.type_args, at)?;
        match (&ty, &call.args[..]) {
            (Type::Scalar(scalar), [operand]) => self.cast(*operand, *scalar, at),
            (Type::Scalar(_), _) => self.fail(
                Code::Arity,
                at,
                format!("`{ty}` converts exactly one value"),
                format!("write `{ty}(x)`"),
            ),
            (_, []) => Ok(self.construct(ty, &[], at)),
            (Type::Vector(lanes, scalar), args) => self.vector(*lanes, *scalar, args, at),
            (_, args) => self.matrix(ty, args, at),
        }
    }

    pub(super) fn cast(
        &mut self,
        operand: syntax::ExprId,
        to: Scalar,
        at: Origin,
    ) -> Checked<Typed> {
        let typed = match self.expr(operand, None)? {
            Operand::Number(number) if to == Scalar::Bool => {
                return Ok(self.literal(Literal::Bool(number.written.value() != 0.0), at));
            }
            Operand::Number(number) => {
                if to.is_float() {
                    self.check_sign(number)?;
                }
                let (value, bitwise) =
                    (number.written.value(), number.written.bitwise && to.is_integer());
                let written = if bitwise {
                    number.written
                } else {
                    Written::new(if to.is_integer() { value.trunc() } else { value }, false)
                };
                return self.typed_number(Number { written, ..number }, to);
            }
            Operand::Typed(typed) => typed,
        };
        let ty = self.ty(typed.id).clone();
        if !matches!(ty, Type::Scalar(_)) {
            let remedy = if ty.lanes().is_some() {
                format!("write `{}(v)`", ty.with_scalar(to))
            } else {
                "convert its parts".to_owned()
            };
            return self.fail(
                Code::TypeMismatch,
                at,
                format!("`{}` converts a scalar, not `{ty}`", to.name()),
                remedy,
            );
        }
        let range = if to == Scalar::U32 {
            0.0..=f64::from(u32::MAX)
        } else {
            f64::from(i32::MIN)..=f64::from(i32::MAX)
        };
        if to.is_integer()
            && ty.scalar().is_some_and(Scalar::is_float)
            && self.has_lane(typed, |value| !range.contains(&value.trunc()))
        {
            return self.fail(
                Code::TypeMismatch,
                at,
                format!("the constant does not fit in `{}`", to.name()),
                "`clamp` it first",
            );
        }
        let converted = self.convert(typed, to)?;
        if converted.id != typed.id {
            self.f[converted.id].origin = at;
        }
        Ok(converted)
    }

    /// Types the scalars and vectors of a constructor, and counts their lanes.
    fn components(
        &mut self,
        scalar: Scalar,
        args: &[syntax::ExprId],
        converts: bool,
    ) -> Checked<(Peers, u32)> {
        let (mut parts, mut count) = (Peers::new(), 0);
        for &arg in args {
            let part = match self.expr(arg, Some(&Type::Scalar(scalar)))? {
                Operand::Typed(typed)
                    if converts && !matches!(self.ty(typed.id), Type::Scalar(_)) =>
                {
                    typed
                }
                Operand::Typed(typed) if typed.open.is_none() => {
                    let lanes = self.ty(typed.id).lanes();
                    let widens = scalar == Scalar::F64 && matches!(lanes, Some((_, Scalar::F32)));
                    let typed = if widens { self.convert(typed, scalar)? } else { typed };
                    self.coerce(
                        typed.into(),
                        &Type::with_lanes(lanes.map_or(1, |(lanes, _)| lanes), scalar),
                    )?
                }
                operand => self.coerce(operand, &Type::Scalar(scalar))?,
            };
            count += self.ty(part.id).part_count().unwrap_or(1);
            parts.push(part);
        }
        Ok((parts, count))
    }

    fn vector(
        &mut self,
        lanes: u8,
        scalar: Scalar,
        args: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<Typed> {
        let ty = Type::Vector(lanes, scalar);
        let (parts, count) = self.components(scalar, args, args.len() == 1)?;
        match (&parts[..], self.ty(parts[0].id)) {
            ([only], Type::Vector(given, _)) if *given == lanes => self.convert(*only, scalar),
            (
                [only],
                Type::Matrix(..)
                | Type::Array(_)
                | Type::Struct(_)
                | Type::Atomic(_)
                | Type::Texture(_)
                | Type::Sampler { .. },
            ) => Err(self.mismatch(*only, &ty)),
            _ if count == 1 || count == u32::from(lanes) => Ok(self.construct(ty, &parts, at)),
            _ => self.fail(
                Code::Arity,
                at,
                format!("`{ty}` has {lanes} lanes, but the arguments have {count}"),
                "give one value to repeat, or one for each lane",
            ),
        }
    }

    fn matrix(&mut self, ty: Type, args: &[syntax::ExprId], at: Origin) -> Checked<Typed> {
        let Type::Matrix(columns, rows, scalar) = ty else { return Err(crate::context::Reported) };
        let column = Type::Vector(rows, scalar);
        let (parts, _) = self.components(scalar, args, args.len() == 1)?;
        let all = |wanted: &Type| parts.iter().all(|part| self.ty(part.id) == wanted);
        let parts: Vec<_> = match *self.ty(parts[0].id) {
            _ if all(&ty) => return Ok(parts[0]),
            _ if all(&column) && parts.len() == usize::from(columns) => parts.to_vec(),
            _ if all(&Type::Scalar(scalar)) && parts.len() == usize::from(columns * rows) => parts
                .chunks(rows.into())
                .map(|lanes| self.construct(column.clone(), lanes, at))
                .collect(),
            Type::Matrix(wider, taller, Scalar::F32)
                if wider >= columns && taller >= rows && scalar == Scalar::F32 =>
            {
                let full = self.parts_of(parts[0], 0..columns.into());
                let upper = |part: Typed| Typed {
                    id: self.f.add(
                        ExprKind::Swizzle(part.id, [0, 1, 2, 3].map(|lane| lane.min(rows - 1))),
                        column.clone(),
                        at,
                    ),
                    ..part
                };
                full.into_iter().map(upper).collect()
            }
            _ => {
                let remedy = format!(
                    "give {columns} columns of `{column}`, {} numbers, or a larger matrix",
                    columns * rows
                );
                return self.fail(
                    Code::Arity,
                    at,
                    format!("these arguments do not make a `{ty}`"),
                    remedy,
                );
            }
        };
        Ok(self.construct(ty, &parts, at))
    }

    /// `array<T, N>(...)` and `array(...)`.
    pub(super) fn construct_array(
        &mut self,
        call: &'db Call,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Typed> {
        let ty = match &call.type_args[..] {
            [] => hint.filter(|ty| matches!(ty, Type::Array(_))).cloned(),
            [element, length @ ..] => {
                let (element, length) = (
                    self.resolve(element)?,
                    length.first().map(|length| self.cx.array_length(&self.frame.types, length)),
                );
                Some(self.cx.array_type(element, length.transpose()?, at)?)
            }
        };
        match ty {
            Some(ty) if call.args.is_empty() && ty.is_value() => {
                self.cx.check_value_size(&ty, at)?;
                Ok(self.construct(ty, &[], at))
            }
            _ if call.args.is_empty() => {
                self.fail(Code::Unsupported, at, "the array has no size", "write `array<T, N>()`")
            }
            _ => self.array_literal(&call.args, ty.as_ref(), at),
        }
    }

    /// A constant of a type, every lane of which is one number.
    pub(super) fn filled(&mut self, ty: &Type, number: f64, at: Origin) -> Typed {
        let lane = self.f.constant(
            &Value::from(Literal::from_f64(ty.scalar().unwrap_or(Scalar::F32), number)),
            ty,
            at,
        );
        let lane = Typed { constant: true, ..Typed::plain(lane) };
        if matches!(ty, Type::Scalar(_)) { lane } else { self.splat(lane, ty) }
    }
}
