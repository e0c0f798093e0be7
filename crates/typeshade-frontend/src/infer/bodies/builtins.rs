//! Calls of WGSL's builtins, by the shape that the table gives each (Rule 9.2).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{Builtin, Domain, GlobalKind, Literal, Scalar, Shape, Type, eval};

use super::inference::Inference;
use super::target::ExprIds;
use super::whole_numbers::rounds;
use crate::faults::{Checked, NumberFault, OperationFault, Reported, WantedArgument};
use crate::infer::unknowns::Role;
use crate::syntax::{self, TypeRef};
use crate::typed::{ExprId, ExprKind, Lane, Number, Root, Traits};

fn arity(shape: Shape) -> usize {
    use Shape::*;
    usize::from(match shape {
        Lanewise(count, _) | Measure(count, _) | Geometric(count, _) => count,
        BitField(values) => values + 2,
        Atomic(values) => values + 1,
        Refract | Select => 3,
        Ldexp | PackedDot(_) | OuterProduct => 2,
        Derivative | Matrix | Mask | Bitcast | Pack(..) | Unpack(..) | ArrayLength
        | UniformLoad | Texture | Split => 1,
        Barrier => 0,
        Subgroup(collective) => collective.arity(),
    })
}

/// What a builtin makes of numbers whose type nobody wrote.
fn role_of(builtin: Builtin, domain: Domain) -> (Role, Traits) {
    match domain {
        // It is whole if its operands are, so it may be used as an integer.
        _ if builtin == Builtin::Mod => (Role::Ordered, Traits::UNBOUNDED),
        Domain::F32 | Domain::Float => (Role::Ordered, Traits::FRACTION),
        Domain::Integer => (Role::Bits, Traits::COUNTED),
        Domain::Signed => (Role::Ordered, Traits::NEGATIVE),
        Domain::Numeric | Domain::Word => (Role::Ordered, Traits::empty()),
    }
}

/// Whether an operand may be a scalar beside a vector.
fn may_be_scalar(builtin: Builtin, position: usize) -> bool {
    use Builtin::*;
    matches!((builtin, position), (Min | Max, _) | (Clamp, 1 | 2) | (Mix, 2) | (Mod, 1))
}

impl<'db> Inference<'db> {
    /// Types arguments in order. Of two, the second is expected to be like the first.
    pub fn operands(&mut self, args: &[syntax::ExprId]) -> Checked<ExprIds> {
        let mut operands = ExprIds::new();
        for &arg in args {
            if let syntax::ExprKind::Spread(list) = self.syntax(arg) {
                operands.extend(self.spread(*list)?);
                continue;
            }
            let peer =
                operands.first().filter(|_| args.len() == 2).and_then(|first| self.lane_of(*first));
            operands.push(self.expr(arg, peer.map(Type::Scalar).as_ref())?);
        }
        Ok(operands)
    }

    pub fn check_arity(
        &mut self,
        name: &'static str,
        wanted: usize,
        given: usize,
        at: Origin,
    ) -> Checked<()> {
        if wanted == given {
            Ok(())
        } else {
            self.fail(at, OperationFault::BuiltinArity { name, wanted, given })
        }
    }

    pub fn builtin_call(
        &mut self,
        builtin: Builtin,
        type_args: &[TypeRef],
        args: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        if builtin.shape() == Shape::Texture {
            return self.texture_call(builtin, args, at);
        }
        let mut operands = self.operands(args)?;
        self.check_arity(builtin.name(), arity(builtin.shape()), operands.len(), at)?;
        match (builtin, type_args) {
            (Builtin::Bitcast, [to]) => {
                self.resolve_type(to).and_then(|to| self.bitcast(operands[0], to, at))
            }
            _ => self.builtin(builtin, &mut operands, hint.and_then(Type::scalar), at),
        }
    }

    pub fn bad_argument(
        &mut self,
        builtin: Builtin,
        operand: ExprId,
        wanted: WantedArgument,
    ) -> Reported {
        let found = self.ty(operand).clone();
        let target = match &wanted {
            WantedArgument::Converted(ty)
            | WantedArgument::Exactly(ty)
            | WantedArgument::Alike(ty) => Some(ty.clone()),
            _ => None,
        };
        let reported = self
            .cx
            .report(self.tree[operand].origin, OperationFault::Argument { builtin, found, wanted });
        target.iter().for_each(|ty| self.offer_conversion(operand, ty));
        reported
    }

    pub fn exactly(&mut self, builtin: Builtin, operands: &mut [ExprId], ty: &Type) -> Checked<()> {
        for operand in operands {
            if self.fixed_type(*operand).is_some_and(|found| found != ty) {
                return Err(self.bad_argument(
                    builtin,
                    *operand,
                    WantedArgument::Exactly(ty.clone()),
                ));
            }
            *operand = self.coerce(*operand, ty)?;
        }
        Ok(())
    }

    /// Brings operands to one scalar or vector type of a domain.
    pub fn alike(
        &mut self,
        builtin: Builtin,
        operands: &mut [ExprId],
        domain: Domain,
        hint: Option<Scalar>,
    ) -> Checked<(Type, Lane)> {
        let mut has_peer = false;
        let mut has_float = false;
        for &operand in &*operands {
            has_float |= self.unplaced(operand).is_some_and(|number| number.float);
            let Some(ty) = self.fixed_type(operand) else { continue };
            let wanted = match ty.lanes() {
                Some((_, lane)) if domain.contains(lane) => {
                    has_peer = true;
                    continue;
                }
                Some(_) if domain == Domain::Integer => {
                    WantedArgument::Converted(ty.with_scalar(Scalar::I32))
                }
                Some(_) => WantedArgument::Converted(ty.with_scalar(Scalar::F32)),
                None => WantedArgument::Lanes,
            };
            return Err(self.bad_argument(builtin, operand, wanted));
        }
        let hint = hint.filter(|hint| domain.contains(*hint) && (!has_float || hint.is_float()));
        // A float beside an integer fits no overload; a whole number can only be out of range.
        let code = if has_peer && has_float { Code::BuiltinArgument } else { Code::TypeMismatch };
        let (role, own) = role_of(builtin, domain);
        let lane = self.recoded(Code::TypeMismatch, code, |this| match domain {
            Domain::F32 => this.give_lane(operands, role, Scalar::F32),
            _ => this.combine(operands, role, own, hint),
        })?;
        let widest = operands
            .iter()
            .map(|operand| self.ty(*operand))
            .find(|ty| matches!(ty, Type::Vector(..)));
        let ty = widest.unwrap_or(self.ty(operands[0])).clone();
        for (position, operand) in operands.iter_mut().enumerate() {
            let given = self.ty(*operand);
            if *given == ty
                && (lane != Lane::Fixed || ty.scalar().is_some_and(|lane| domain.contains(lane)))
            {
                continue;
            }
            if !may_be_scalar(builtin, position) || Some(given) != ty.part(0).as_ref() {
                return Err(self.bad_argument(builtin, *operand, WantedArgument::Alike(ty)));
            }
            if builtin != Builtin::Mix {
                *operand = self.splat(*operand, &ty);
            }
        }
        Ok((ty, lane))
    }

    /// Applies a builtin to the right number of operands.
    pub fn builtin(
        &mut self,
        builtin: Builtin,
        operands: &mut [ExprId],
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<ExprId> {
        if let Some(folded) = self.fold_builtin(builtin, operands, at) {
            return folded;
        }
        if rounds(builtin)
            && self.is_number(operands[0])
            && !self.lane_of(operands[0]).is_some_and(Scalar::is_float)
        {
            return self.round(builtin, operands[0], at);
        }
        let fixed = |ty| (ty, Lane::Fixed);
        let (ty, lane) = match builtin.shape() {
            Shape::Lanewise(_, domain) => self.alike(builtin, operands, domain, hint)?,
            Shape::Derivative => self.alike(builtin, operands, Domain::F32, None)?,
            Shape::BitField(values) => {
                let (values, counts) = operands.split_at_mut(values.into());
                let result = self.alike(builtin, values, Domain::Integer, hint)?;
                self.exactly(builtin, counts, &Type::U32).map(|()| result)?
            }
            Shape::Ldexp => {
                let (ty, lane) = self.alike(builtin, &mut operands[..1], Domain::F32, None)?;
                self.exactly(builtin, &mut operands[1..], &ty.with_scalar(Scalar::I32))
                    .map(|()| (ty, lane))?
            }
            Shape::Refract => {
                let result = self.alike(builtin, &mut operands[..2], Domain::F32, None)?;
                self.exactly(builtin, &mut operands[2..], &Type::F32)?;
                self.check_vector(builtin, operands[0]).map(|()| result)?
            }
            Shape::Measure(_, domain) => {
                let (ty, lane) = self.alike(builtin, operands, domain, None)?;
                if builtin == Builtin::Dot {
                    self.check_vector(builtin, operands[0])?;
                }
                (ty.part(0).unwrap_or(ty), lane)
            }
            Shape::Geometric(_, domain) => {
                let result = self.alike(builtin, operands, domain, None)?;
                self.check_vector(builtin, operands[0]).map(|()| result)?
            }
            Shape::Select => self.select(operands)?,
            Shape::Pack(lanes, lane) => self
                .exactly(builtin, operands, &Type::Vector(lanes, lane))
                .map(|()| fixed(Type::U32))?,
            Shape::Unpack(lanes, lane) => self
                .exactly(builtin, operands, &Type::U32)
                .map(|()| fixed(Type::Vector(lanes, lane)))?,
            Shape::PackedDot(lane) => {
                self.exactly(builtin, operands, &Type::U32).map(|()| fixed(Type::Scalar(lane)))?
            }
            Shape::Split | Shape::OuterProduct => fixed(self.composite_result(builtin, operands)?),
            Shape::Subgroup(collective) => {
                self.subgroup_result(builtin, collective, operands, hint)?
            }
            Shape::Barrier => fixed(Type::Void),
            Shape::Bitcast => return self.fail(at, OperationFault::BitcastWithoutType),
            Shape::Mask if *self.ty(operands[0]) == Type::BOOL => return Ok(operands[0]),
            Shape::ArrayLength if matches!(self.ty(operands[0]), Type::Array(array) if array.length.is_none()) =>
            {
                return Ok(self.length(operands[0], at));
            }
            Shape::Matrix
            | Shape::Mask
            | Shape::ArrayLength
            | Shape::UniformLoad
            | Shape::Atomic(_)
            | Shape::Texture => fixed(self.result_by_first_operand(builtin, operands)?),
        };
        Ok(self.apply_builtin(builtin, operands, ty, lane, at))
    }

    /// A function of written numbers is another, as JavaScript computes it.
    fn fold_builtin(
        &mut self,
        builtin: Builtin,
        operands: &[ExprId],
        at: Origin,
    ) -> Option<Checked<ExprId>> {
        let Shape::Lanewise(_, domain) = builtin.shape() else { return None };
        let numbers = operands.iter().map(|operand| {
            self.unplaced(*operand)
                .filter(|number| !number.bitwise || number.value() < 2f64.powi(31))
        });
        let numbers: smallvec::SmallVec<[Number; 3]> = numbers.collect::<Option<_>>()?;
        // Their operands have rules of their own, which `constants` checks.
        if !domain.contains(Scalar::F64)
            || matches!(builtin, Builtin::Clamp | Builtin::Mod | Builtin::Smoothstep)
        {
            return None;
        }
        let values: Vec<_> =
            numbers.iter().map(|number| Literal::F64(number.value()).into()).collect();
        let value = eval::builtin(builtin, &values, &Type::F64).literal()?.to_f64();
        if !value.is_finite() && numbers.iter().all(|number| number.value().is_finite()) {
            return Some(self.fail(at, NumberFault::NotFinite));
        }
        let is_float =
            !rounds(builtin) && numbers.iter().any(|number| number.float) || value.fract() != 0.0;
        Some(Ok(self.add_number(Number::new(value, is_float), at)))
    }

    pub fn check_vector(&mut self, builtin: Builtin, operand: ExprId) -> Checked<()> {
        match (builtin, self.ty(operand)) {
            (_, Type::Vector(3, _)) => Ok(()),
            (Builtin::Cross, _) => Err(self.bad_argument(builtin, operand, WantedArgument::Vec3)),
            (_, Type::Vector(..)) => Ok(()),
            _ => Err(self.bad_argument(builtin, operand, WantedArgument::Vector)),
        }
    }

    pub fn apply_builtin(
        &mut self,
        builtin: Builtin,
        operands: &[ExprId],
        ty: Type,
        lane: Lane,
        at: Origin,
    ) -> ExprId {
        let kind = ExprKind::Builtin(builtin, self.tree.add_operands(operands));
        if builtin.is_pure() {
            self.derive(kind, ty, lane, at)
        } else {
            self.add_open(kind, ty, lane, at)
        }
    }

    fn select(&mut self, operands: &mut [ExprId]) -> Checked<(Type, Lane)> {
        let lane = self.combine(&mut operands[..2], Role::Stored, Traits::empty(), None)?;
        let ty = self.ty(operands[0]).clone();
        let mask = self.concrete(operands[2])?;
        if ty.lanes().is_none() {
            return Err(self.bad_argument(Builtin::Select, operands[0], WantedArgument::Choice));
        }
        if *self.ty(operands[1]) != ty {
            return Err(self.mismatch(operands[1], &ty));
        }
        if *self.ty(mask) != ty.with_scalar(Scalar::Bool) {
            self.coerce(mask, &Type::BOOL)?;
        }
        Ok((ty, lane))
    }

    fn bitcast(&mut self, operand: ExprId, to: Type, at: Origin) -> Checked<ExprId> {
        match self.unplaced(operand) {
            Some(number) if !number.float && to == Type::F32 => self.place_number(
                operand,
                if number.value() < 0.0 { Scalar::I32 } else { Scalar::U32 },
            )?,
            _ => self.concrete(operand)?,
        };
        self.declare_as_is(operand)?;
        let words = |ty: &Type| {
            ty.lanes()
                .filter(|(_, lane)| !matches!(lane, Scalar::Bool | Scalar::F64 | Scalar::Narrow(_)))
                .map(|(lanes, _)| lanes)
        };
        match words(&to) {
            _ if self.fixed_type(operand) == Some(&to) => Ok(operand),
            Some(lanes) if words(self.ty(operand)) == Some(lanes) => {
                Ok(self.apply_builtin(Builtin::Bitcast, &[operand], to, Lane::Fixed, at))
            }
            _ => Err(self.bad_argument(Builtin::Bitcast, operand, WantedArgument::Words(to))),
        }
    }

    /// The builtins whose first operand's type says what the rest is.
    fn result_by_first_operand(
        &mut self,
        builtin: Builtin,
        operands: &mut [ExprId],
    ) -> Checked<Type> {
        let first = self.concrete(operands[0])?;
        let in_workgroup = matches!(self.tree.root(first), Root::Global(global) if matches!(global.kind, GlobalKind::Workgroup { .. }));
        let wanted = match (builtin.shape(), self.ty(first).clone()) {
            (Shape::Matrix, ty) if let Some(result) = builtin.result(&[&ty]) => return Ok(result),
            (Shape::Mask, Type::Vector(_, Scalar::Bool)) => return Ok(Type::BOOL),
            (Shape::UniformLoad, ty) if in_workgroup && ty.is_value() => return Ok(ty),
            (Shape::Atomic(_), Type::Atomic(lane)) => {
                self.exactly(builtin, &mut operands[1..], &Type::Scalar(lane))?;
                return Ok(match builtin {
                    Builtin::AtomicStore => Type::Void,
                    Builtin::AtomicCompareExchangeWeak => Type::exchange_result(lane),
                    _ => Type::Scalar(lane),
                });
            }
            (Shape::Matrix, _) => WantedArgument::Matrix,
            (Shape::Mask, _) => WantedArgument::Mask,
            (Shape::ArrayLength, _) => WantedArgument::UnsizedArray,
            (Shape::UniformLoad, _) => WantedArgument::WorkgroupVariable,
            _ => WantedArgument::Atomic,
        };
        Err(self.bad_argument(builtin, first, wanted))
    }
}
