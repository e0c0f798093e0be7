//! Checks calls of WGSL's builtins against the table (Rule 9.2).

use smallvec::SmallVec;
use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{Builtin, Domain, ExprKind, GlobalKind, Root, Scalar, Shape, Type};

use super::operators::Peers;
use super::places::Write;
use super::{Infer, Operand, Typed};
use crate::context::{Checked, Reported};
use crate::facts::Demands;
use crate::syntax::{self, TypeRef};

pub type Operands = SmallVec<[Operand; 4]>;

fn arity(builtin: Builtin) -> usize {
    usize::from(match builtin.shape() {
        Shape::Lanewise(count, _) | Shape::Measure(count, _) | Shape::Geometric(count, _) => count,
        Shape::BitField(values) => values + 2,
        Shape::Atomic(values) => values + 1,
        Shape::Ldexp | Shape::PackedDot(_) => 2,
        Shape::Refract | Shape::Select => 3,
        Shape::Barrier => 0,
        _ => 1,
    })
}

impl<'db> Infer<'db> {
    /// Types arguments in order, each expected to be like the typed one before it.
    pub(super) fn operands(&mut self, args: &[syntax::ExprId]) -> Checked<Operands> {
        let mut operands = Operands::new();
        for &arg in args {
            if let syntax::ExprKind::Spread(list) = self.syntax(arg) {
                operands.extend(self.spread(*list)?.into_iter().map(Operand::Typed));
                continue;
            }
            let peer = operands.iter().find_map(|operand| self.lane_of(*operand)).map(Type::Scalar);
            operands.push(self.expr(arg, peer.as_ref().filter(|_| args.len() == 2))?);
        }
        Ok(operands)
    }

    pub(super) fn check_arity(
        &mut self,
        name: &str,
        wanted: usize,
        given: usize,
        at: Origin,
    ) -> Checked<()> {
        if wanted == given {
            return Ok(());
        }
        self.fail(
            Code::Arity,
            at,
            format!("`{name}` takes {wanted} arguments, not {given}"),
            "pass exactly that many",
        )
    }

    pub(super) fn builtin_call(
        &mut self,
        builtin: Builtin,
        type_args: &[TypeRef],
        args: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<Typed> {
        if builtin.shape() == Shape::Texture {
            return self.texture_call(builtin, args, at);
        }
        let operands = self.operands(args)?;
        self.check_arity(builtin.name(), arity(builtin), operands.len(), at)?;
        match (builtin, type_args) {
            (Builtin::Bitcast, [to]) => {
                self.resolve(to).and_then(|to| self.bitcast(operands[0], to, at))
            }
            (Builtin::Bitcast, _) => self.fail(
                Code::TypeMismatch,
                at,
                "`bitcast` needs the type to give",
                "write `bitcast<u32>(x)`",
            ),
            _ => self.builtin(builtin, &operands, hint.and_then(Type::scalar), at),
        }
    }

    fn bad_argument(&mut self, builtin: Builtin, operand: Typed, remedy: String) -> Reported {
        let code = if matches!(
            builtin.shape(),
            Shape::Lanewise(..)
                | Shape::Derivative
                | Shape::BitField(_)
                | Shape::Ldexp
                | Shape::Measure(..)
                | Shape::Geometric(..)
                | Shape::Refract
                | Shape::Matrix
        ) {
            Code::BuiltinArgument
        } else {
            Code::TypeMismatch
        };
        let message = format!("`{}` cannot take `{}` here", builtin.name(), self.ty(operand.id));
        self.cx.report(code, self.f[operand.id].origin, message, remedy)
    }

    fn exactly(&mut self, builtin: Builtin, operand: Operand, ty: &Type) -> Checked<Typed> {
        match operand {
            Operand::Typed(typed) if typed.open.is_none() && self.ty(typed.id) != ty => {
                Err(self.bad_argument(builtin, typed, format!("pass a `{ty}`")))
            }
            _ => self.coerce(operand, ty),
        }
    }

    /// Brings operands to one scalar or vector type of a domain. Those that `may_splat` may be
    /// scalars beside a vector.
    fn alike(
        &mut self,
        builtin: Builtin,
        operands: &[Operand],
        domain: Domain,
        hint: Option<Scalar>,
        may_splat: impl Fn(usize) -> bool,
        at: Origin,
    ) -> Checked<(Peers, Type)> {
        let misfit = operands.iter().find_map(|operand| match operand {
            Operand::Typed(typed)
                if typed.open.is_none()
                    && !self
                        .ty(typed.id)
                        .lanes()
                        .is_some_and(|(_, lane)| domain.contains(lane)) =>
            {
                Some(*typed)
            }
            _ => None,
        });
        if let Some(misfit) = misfit {
            let wanted = if domain == Domain::Integer { Scalar::I32 } else { Scalar::F32 };
            let ty = self.ty(misfit.id);
            let remedy = if ty.lanes().is_some() {
                format!("convert it with `{}(...)`", ty.with_scalar(wanted))
            } else {
                "pass a scalar or a vector".to_owned()
            };
            return Err(self.bad_argument(builtin, misfit, remedy));
        }
        let demands = match domain {
            Domain::F32 => Demands::F32,
            Domain::Float => Demands::FLOAT,
            Domain::Integer => Demands::INTEGER,
            Domain::Signed | Domain::Numeric => Demands::empty(),
        };
        let whole = operands
            .iter()
            .all(|operand| !matches!(operand, Operand::Number(number) if number.written.float));
        let hint = hint
            .filter(|hint| domain.contains(*hint) && (whole || hint.is_float()))
            .or((domain == Domain::F32).then_some(Scalar::F32));
        // A float beside an integer fits no overload; a whole number can only be out of range.
        let has_peer = operands.iter().any(|operand| self.lane_of(*operand).is_some());
        let code = if has_peer && !whole { Code::BuiltinArgument } else { Code::TypeMismatch };
        let mut peers =
            self.recoded(Code::TypeMismatch, code, |this| this.peers(operands, demands, hint, at))?;
        let widest =
            peers.iter().map(|peer| self.ty(peer.id)).find(|ty| matches!(ty, Type::Vector(..)));
        let ty = widest.unwrap_or(self.ty(peers[0].id)).clone();
        for position in 0..peers.len() {
            let (peer, given) = (peers[position], self.ty(peers[position].id));
            if *given == ty && ty.scalar().is_some_and(|lane| domain.contains(lane)) {
                continue;
            }
            if !may_splat(position) || Some(given) != ty.part(0).as_ref() {
                return Err(self.bad_argument(
                    builtin,
                    peer,
                    format!("make it a `{ty}`, as with `{ty}(...)`"),
                ));
            }
            if builtin != Builtin::Mix {
                peers[position] = self.splat(peer, &ty);
            }
        }
        Ok((peers, ty))
    }

    /// Applies a builtin to the right number of operands.
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        operands: &[Operand],
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<Typed> {
        use Builtin::*;
        let never = |_| false;
        let (args, ty) = match builtin.shape() {
            Shape::Lanewise(_, domain) => {
                let may_splat = |position| {
                    matches!(
                        (builtin, position),
                        (Min | Max, _) | (Clamp, 1 | 2) | (Mix, 2) | (Mod, 1)
                    )
                };
                let (args, ty) = self.alike(builtin, operands, domain, hint, may_splat, at)?;
                self.check_constant_edges(builtin, &args, at)?;
                (args, ty)
            }
            Shape::Derivative => self.alike(builtin, operands, Domain::F32, None, never, at)?,
            Shape::BitField(values) => {
                let (values, counts) = operands.split_at(values.into());
                let (mut args, ty) =
                    self.alike(builtin, values, Domain::Integer, hint, never, at)?;
                for count in counts {
                    args.push(self.exactly(builtin, *count, &Type::U32)?);
                }
                let bits: Option<i64> = args[values.len()..]
                    .iter()
                    .map(|count| self.constant_integer(count.id).filter(|_| count.constant))
                    .sum();
                if bits.is_some_and(|bits| bits > 32) {
                    return self.fail(
                        Code::BuiltinArgument,
                        at,
                        "the bit field reaches past bit 31",
                        "keep the offset plus the count at most 32",
                    );
                }
                (args, ty)
            }
            Shape::Ldexp | Shape::Refract => {
                let (last, values) = operands.split_last().ok_or(Reported)?;
                let (mut args, ty) = self.alike(builtin, values, Domain::F32, None, never, at)?;
                args.push(self.exactly(
                    builtin,
                    *last,
                    &if builtin == Ldexp { ty.with_scalar(Scalar::I32) } else { Type::F32 },
                )?);
                (args, ty)
            }
            Shape::Measure(_, domain) | Shape::Geometric(_, domain) => {
                let (args, ty) = self.alike(builtin, operands, domain, None, never, at)?;
                let result = if matches!(builtin.shape(), Shape::Measure(..)) {
                    ty.part(0).unwrap_or(ty)
                } else {
                    ty
                };
                (args, result)
            }
            Shape::Select => self.select(operands, hint, at)?,
            Shape::Pack(lanes, lane) => (
                Peers::from_elem(
                    self.exactly(builtin, operands[0], &Type::Vector(lanes, lane))?,
                    1,
                ),
                Type::U32,
            ),
            Shape::Unpack(lanes, lane) => (
                Peers::from_elem(self.exactly(builtin, operands[0], &Type::U32)?, 1),
                Type::Vector(lanes, lane),
            ),
            Shape::PackedDot(lane) => (
                operands
                    .iter()
                    .map(|word| self.exactly(builtin, *word, &Type::U32))
                    .collect::<Checked<_>>()?,
                Type::Scalar(lane),
            ),
            Shape::Barrier => (Peers::new(), Type::Void),
            _ => return self.builtin_by_type(builtin, operands, at),
        };
        let lanes =
            args.first().and_then(|first| self.ty(first.id).lanes()).map_or(0, |(lanes, _)| lanes);
        if lanes == 1
            && (builtin == Dot || matches!(builtin.shape(), Shape::Geometric(..) | Shape::Refract))
            || builtin == Cross && lanes != 3
        {
            return Err(self.bad_argument(
                builtin,
                args[0],
                format!("pass a {}", if builtin == Cross { "`vec3`" } else { "vector" }),
            ));
        }
        self.apply_builtin(builtin, &args, operands, ty, at)
    }

    pub(super) fn apply_builtin(
        &mut self,
        builtin: Builtin,
        args: &[Typed],
        written: &[Operand],
        ty: Type,
        at: Origin,
    ) -> Checked<Typed> {
        let kind = ExprKind::Builtin(builtin, args.iter().map(|arg| arg.id).collect());
        self.gathered.writes += u32::from(kind.is_writing());
        self.operation(kind, ty, at, args, written)
    }

    /// Rule 7.4: constant bounds that are the wrong way round, or constant edges that coincide.
    fn check_constant_edges(
        &mut self,
        builtin: Builtin,
        args: &[Typed],
        at: Origin,
    ) -> Checked<()> {
        let (pair, op, fault) = match builtin {
            Builtin::Clamp => (
                &args[1..],
                typeshade_ir::BinaryOp::Greater,
                "the lower bound is above the upper one",
            ),
            Builtin::Smoothstep => {
                (&args[..2], typeshade_ir::BinaryOp::Equal, "the two edges are equal")
            }
            Builtin::Mod if self.has_lane(args[1], |lane| lane == 0.0) => {
                return Err(self.zero_divisor(at));
            }
            _ => return Ok(()),
        };
        let (true, Some(low), Some(high)) = (
            pair[0].constant && pair[1].constant,
            self.constant(pair[0].id),
            self.constant(pair[1].id),
        ) else {
            return Ok(());
        };
        if typeshade_ir::eval::binary(op, &low, &high).any_lane(|lane| lane.bits() != 0) {
            return self.fail(Code::TypeMismatch, at, fault, "give the lower one first");
        }
        Ok(())
    }

    fn select(
        &mut self,
        operands: &[Operand],
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<(Peers, Type)> {
        let mut args = self.peers(&operands[..2], Demands::empty(), hint, at)?;
        let (ty, mask) = (self.ty(args[0].id).clone(), self.concrete(operands[2])?);
        if ty.lanes().is_none() {
            return Err(self.bad_argument(Builtin::Select, args[0], "choose with `?:`".to_owned()));
        }
        if *self.ty(args[1].id) != ty {
            return Err(self.mismatch(args[1], &ty));
        }
        args.push(if *self.ty(mask.id) == ty.with_scalar(Scalar::Bool) {
            mask
        } else {
            self.coerce(mask.into(), &Type::BOOL)?
        });
        Ok((args, ty))
    }

    fn bitcast(&mut self, operand: Operand, to: Type, at: Origin) -> Checked<Typed> {
        let from = match operand {
            Operand::Number(number) if !number.written.float && to == Type::F32 => self
                .typed_number(
                    number,
                    if number.written.value() < 0.0 { Scalar::I32 } else { Scalar::U32 },
                )?,
            _ => Typed { open: None, ..self.concrete(operand)? },
        };
        let words = |ty: &Type| {
            ty.lanes()
                .filter(|(_, lane)| !matches!(lane, Scalar::Bool | Scalar::F64))
                .map(|(lanes, _)| lanes)
        };
        match words(&to) {
            _ if *self.ty(from.id) == to => Ok(from),
            Some(lanes) if words(self.ty(from.id)) == Some(lanes) => self.apply_builtin(Builtin::Bitcast, &[from], &[], to, at),
            _ => Err(self.bad_argument(Builtin::Bitcast, from, format!("only 32-bit lanes of equal number can be reinterpreted; to convert, write `{to}(x)`"))),
        }
    }

    /// The builtins whose first operand's type says what the rest is.
    fn builtin_by_type(
        &mut self,
        builtin: Builtin,
        operands: &[Operand],
        at: Origin,
    ) -> Checked<Typed> {
        let first = self.concrete(operands[0])?;
        let mut args = Peers::from_elem(first, 1);
        let in_workgroup = matches!(self.f.root(first.id), Some(Root::Global(global)) if matches!(global.kind, GlobalKind::Workgroup { .. }));
        let result = match (builtin.shape(), self.ty(first.id).clone()) {
            (Shape::Matrix, Type::Matrix(columns, rows, lane)) if builtin == Builtin::Transpose => {
                Type::Matrix(rows, columns, lane)
            }
            (Shape::Matrix, Type::Matrix(columns, rows, Scalar::F32)) if columns == rows => {
                Type::F32
            }
            (Shape::Mask, Type::BOOL) => return Ok(first),
            (Shape::Mask, Type::Vector(_, Scalar::Bool)) => Type::BOOL,
            (Shape::ArrayLength, Type::Array(array)) if array.length.is_none() => {
                return self.length(first, at).and_then(|length| self.concrete(length));
            }
            (Shape::UniformLoad, ty) if in_workgroup && ty.is_value() => ty,
            (Shape::Atomic(_), Type::Atomic(lane)) => {
                self.write(first.id, Write::Contents)?;
                for value in &operands[1..] {
                    args.push(self.exactly(builtin, *value, &Type::Scalar(lane))?);
                }
                match builtin {
                    Builtin::AtomicStore => Type::Void,
                    Builtin::AtomicCompareExchangeWeak => Type::exchange_result(lane),
                    _ => Type::Scalar(lane),
                }
            }
            (shape, _) => {
                let wanted = match shape {
                    Shape::Matrix => "a matrix, which for `determinant` is square and of `f32`",
                    Shape::Mask => "a vector of `bool`, or an array and a test",
                    Shape::ArrayLength => "an unsized array; a sized one has `.length`",
                    Shape::UniformLoad => "a variable in workgroup memory",
                    _ => "an `atomic<u32>` or `atomic<i32>` in storage or workgroup memory",
                };
                return Err(self.bad_argument(builtin, first, format!("pass {wanted}")));
            }
        };
        self.apply_builtin(builtin, &args, &[], result, at)
    }
}
