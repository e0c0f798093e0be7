//! Casts, and the constructors of vectors and matrices.

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Builtin, Scalar, Type, with_stack};

use super::inference::Inference;
use super::target::ExprIds;
use crate::faults::{Checked, OperationFault};
use crate::infer::unknowns::Role;
use crate::resolve::predeclared::Numeric;
use crate::syntax::{self, Call};
use crate::typed::{ExprId, ExprKind, Lane, Number, Traits, Uses};

impl<'db> Inference<'db> {
    pub fn construct_numeric(
        &mut self,
        numeric: Numeric,
        call: &'db Call,
        at: Origin,
    ) -> Checked<ExprId> {
        let ty = self.cx.with_lane_argument(&self.frame.types, numeric, &call.type_args, at)?;
        match (&ty, &call.args[..]) {
            (Type::Scalar(lane), [operand]) => self.cast(*operand, *lane, at),
            (Type::Vector(lanes, lane), args @ [_, ..]) => self.vector(*lanes, *lane, args, at),
            (Type::Matrix(columns, rows, lane), args @ [_, ..]) => {
                self.matrix(*columns, *rows, *lane, args, at)
            }
            (Type::Scalar(_), _) => self.fail(at, OperationFault::CastArity { ty }),
            _ => Ok(self.construct(ty, &[], at)),
        }
    }

    pub fn cast(&mut self, operand: syntax::ExprId, to: Scalar, at: Origin) -> Checked<ExprId> {
        let value = self.expr(operand, None)?;
        if let Some(number) = self.unplaced(value) {
            return self.cast_number(value, number, to, at);
        }
        if let Some(unknown) = self.open_number(value) {
            let width = if to == Scalar::F64 { Uses::F64 } else { Uses::empty() };
            self.unknowns.class(unknown).uses |=
                Uses::EXACT | width | if to == Scalar::U32 { Uses::U32 } else { Uses::empty() };
            match self.tree[value].kind {
                ExprKind::Binary(BinaryOp::Divide, ..) if to.is_integer() => {
                    return self
                        .round(Builtin::Trunc, value, at)
                        .map(|whole| self.convert(whole, to));
                }
                _ => self.truncate_quotients(value),
            }
        }
        match self.ty(value) {
            Type::Scalar(_) if self.lane_of(value) == Some(to) => Ok(value),
            Type::Scalar(_) => {
                Ok(self.derive(ExprKind::Convert(value), Type::Scalar(to), Lane::Fixed, at))
            }
            found => self.fail(at, OperationFault::CastOfNoScalar { to, found: found.clone() }),
        }
    }

    /// Rule 7.2, row 35.
    fn truncate_quotients(&mut self, id: ExprId) {
        let Some(unknown) =
            self.open_number(id).filter(|_| !self.traits(id).intersects(Traits::FLOATS))
        else {
            return;
        };
        let operands = match self.tree[id].kind {
            ExprKind::Binary(op, left, right) if op.is_arithmetic() => [left, right],
            ExprKind::Unary(_, operand) => return self.truncate_quotients(operand),
            _ => return,
        };
        // An operand shows the unknown of its operation. Its own is where its conversion starts.
        let own = self.own_unknown(id).unwrap_or(unknown);
        let class = self.unknowns.class(own);
        class.is_cast = class.role == Role::Quotient;
        with_stack(|| operands.into_iter().for_each(|operand| self.truncate_quotients(operand)));
    }

    fn cast_number(
        &mut self,
        id: ExprId,
        number: Number,
        to: Scalar,
        at: Origin,
    ) -> Checked<ExprId> {
        let value = match to {
            Scalar::Bool => return Ok(self.boolean(number.value() != 0.0, at)),
            Scalar::I32 | Scalar::U32 if number.bitwise => return self.place_number(id, to),
            Scalar::I32 | Scalar::U32 => number.value().trunc(),
            Scalar::F32 | Scalar::F64 | Scalar::Narrow(_) => number.as_javascript().value(),
        };
        let cast = Number {
            spelling: number.spelling,
            constant: number.constant,
            ..Number::new(value, false)
        };
        self.tree[id].kind = ExprKind::Number(cast);
        self.place_number(id, to)
    }

    /// Types the scalars and vectors of a constructor. An only argument that is no scalar keeps its
    /// lane type, to be converted.
    fn components(&mut self, lane: Scalar, args: &[syntax::ExprId]) -> Checked<ExprIds> {
        let mut parts = ExprIds::new();
        for &arg in args {
            let part = self.expr(arg, Some(&Type::Scalar(lane)))?;
            parts.push(match self.fixed_type(part) {
                Some(ty) if args.len() == 1 && !matches!(ty, Type::Scalar(_)) => part,
                Some(ty) => {
                    let wanted = Type::with_lanes(ty.lanes().map_or(1, |(lanes, _)| lanes), lane);
                    let part = self.widened(part, lane);
                    self.coerce(part, &wanted)?
                }
                None => self.coerce(part, &Type::Scalar(lane))?,
            });
        }
        Ok(parts)
    }

    fn vector(
        &mut self,
        lanes: u8,
        lane: Scalar,
        args: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<ExprId> {
        let ty = Type::Vector(lanes, lane);
        let parts = self.components(lane, args)?;
        let given: u32 = parts.iter().map(|part| self.ty(*part).part_count().unwrap_or(1)).sum();
        match (&parts[..], self.ty(parts[0]).lanes()) {
            ([only], Some((width, _))) if width == lanes => Ok(self.convert(*only, lane)),
            ([only], None) => Err(self.mismatch(*only, &ty)),
            _ if given == 1 || given == u32::from(lanes) => Ok(self.construct(ty, &parts, at)),
            _ => self.fail(at, OperationFault::LaneCount { ty, given }),
        }
    }

    fn matrix(
        &mut self,
        columns: u8,
        rows: u8,
        lane: Scalar,
        args: &[syntax::ExprId],
        at: Origin,
    ) -> Checked<ExprId> {
        let ty = Type::Matrix(columns, rows, lane);
        let column = Type::Vector(rows, lane);
        let parts = self.components(lane, args)?;
        let all_are = |wanted: &Type| parts.iter().all(|part| self.ty(*part) == wanted);
        let parts: ExprIds = match *self.ty(parts[0]) {
            _ if all_are(&ty) => return Ok(parts[0]),
            _ if all_are(&column) && parts.len() == usize::from(columns) => parts,
            _ if all_are(&Type::Scalar(lane)) && parts.len() == usize::from(columns * rows) => {
                parts
                    .chunks(rows.into())
                    .map(|lanes| self.construct(column.clone(), lanes, at))
                    .collect()
            }
            Type::Matrix(wider, taller, Scalar::F32)
                if wider >= columns && taller >= rows && lane == Scalar::F32 =>
            {
                let upper = [0, 1, 2, 3].map(|lane| lane.min(rows - 1));
                let full = self.parts_of(parts[0], 0..columns.into()).into_iter();
                full.map(|part| {
                    self.derive(ExprKind::Swizzle(part, upper), column.clone(), Lane::Fixed, at)
                })
                .collect()
            }
            _ => return self.fail(at, OperationFault::MatrixArguments { ty, columns, column }),
        };
        Ok(self.construct(ty, &parts, at))
    }
}
