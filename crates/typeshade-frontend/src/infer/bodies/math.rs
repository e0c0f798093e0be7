//! Predeclared functions that are spelled with others: `Math`, powers, folds and `random` (Rule 9.4).

use typeshade_diagnostics::Origin;
use typeshade_ir::{Builtin, Scalar, Shape, Type};

use super::inference::Inference;
use super::target::{Arguments, Operand};
use super::whole_numbers::rounds;
use crate::faults::{CallFault, Checked, GradientFault, OperationFault, Reported};
use crate::infer::facts::Assumptions;
use crate::infer::unknowns::Role;
use crate::resolve::file_scope;
use crate::resolve::predeclared::{Expansion, MathFunction, Predeclared};
use crate::syntax::{self, Call, Operator, Prefix};
use crate::typed::{ArrayMethod, ExprId, ExprKind, Number, Traits};

/// The largest whole exponent that is computed by multiplying.
const MULTIPLIED_EXPONENT: f64 = 64.0;
/// The longest array that `Math.min(...xs)` takes without a loop.
const SPREAD_OUT: u32 = 16;
/// The prelude's hashes, for seeds of one, two and three lanes.
const HASHES: [&str; 3] = ["random1", "random2", "random3"];

impl<'db> Inference<'db> {
    pub fn predeclared_call(
        &mut self,
        callee: Predeclared,
        call: &'db Call,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        match (callee, &call.args[..]) {
            (Predeclared::Numeric(numeric), _) => self.construct_numeric(numeric, call, at),
            (Predeclared::Builtin(Builtin::Any), [list, test]) => {
                self.fold(ArrayMethod::Some, *list, &[*test], None, at)
            }
            (Predeclared::Builtin(Builtin::All), [list, test]) => {
                self.fold(ArrayMethod::Every, *list, &[*test], None, at)
            }
            // Rule 7.2, row 5.
            (Predeclared::Builtin(Builtin::Atan), args @ [_, _]) => {
                self.builtin_call(Builtin::Atan2, &[], args, hint, at)
            }
            (Predeclared::Builtin(builtin), args) => {
                self.builtin_call(builtin, &call.type_args, args, hint, at)
            }
            (Predeclared::MathFunction(function), args) => {
                self.math_call(function, args, hint.and_then(Type::scalar), at)
            }
            (Predeclared::Expansion(expansion), _) => self.expansion(expansion, call, hint, at),
            (Predeclared::Number, [value]) => {
                self.expr(*value, None).and_then(|value| self.as_number(value))
            }
            (Predeclared::Boolean, [value]) => self.condition(*value),
            (Predeclared::List(None), _) => self.new_list(call, None, hint, at),
            (Predeclared::Grad, _) => {
                self.differentiate(call, at).and_then(|_| self.fail(at, GradientFault::AsValue))
            }
            (Predeclared::StopGradient, args) => self.stop_gradient(args, at),
            (Predeclared::Discard, _) => {
                self.fail(self.origin(call.callee), CallFault::DiscardCalled)
            }
            _ => self.fail(self.origin(call.callee), CallFault::NotAFunction),
        }
    }

    fn expansion(
        &mut self,
        expansion: Expansion,
        call: &'db Call,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let (name, wanted) = match (expansion, &call.args[..]) {
            (Expansion::Array, _) => return self.construct_array(call, hint, at),
            (Expansion::Fill, [value]) => return self.fill_call(call, *value, hint, at),
            (Expansion::Random, [seed]) => return self.random(*seed, at),
            (Expansion::Sum, [list, rest @ ..]) => {
                return self.fold(ArrayMethod::Sum, *list, rest, hint, at);
            }
            (Expansion::Zip, [list, rest @ ..]) => {
                return self.fold(ArrayMethod::Zip, *list, rest, hint, at);
            }
            (Expansion::None, [list, test]) => {
                let found = self.fold(ArrayMethod::Some, *list, &[*test], None, at)?;
                return self.prefix(Prefix::Not, found, at);
            }
            (Expansion::Fill, _) => ("fill", 1),
            (Expansion::Random, _) => ("random", 1),
            (Expansion::Sum, _) => ("sum", 1),
            (Expansion::Zip, _) => ("zip", 3),
            (Expansion::None, _) => ("none", 2),
        };
        self.fail(at, OperationFault::BuiltinArity { name, wanted, given: call.args.len() })
    }

    fn fold(
        &mut self,
        method: ArrayMethod,
        list: syntax::ExprId,
        args: &[syntax::ExprId],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let list = self.fold_operand(list)?;
        self.array_method(method, list, args, hint, at)
    }

    fn math_call(
        &mut self,
        function: MathFunction,
        args: &[syntax::ExprId],
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<ExprId> {
        let mut operands = match (function, args) {
            (MathFunction::Random, _) => return self.fail(at, OperationFault::MathRandom),
            (MathFunction::Fround, [only]) => return self.cast(*only, Scalar::F32, at),
            (MathFunction::Extreme(builtin), _) => return self.extreme(builtin, args, hint, at),
            _ => self.operands(args)?,
        };
        let wanted = match function {
            MathFunction::Hypot => operands.len().clamp(2, 4),
            MathFunction::Pow | MathFunction::Imul => 2,
            MathFunction::Builtin(builtin) if let Shape::Lanewise(count, _) = builtin.shape() => {
                count.into()
            }
            _ => 1,
        };
        if wanted != operands.len() {
            return self.fail(
                at,
                OperationFault::BuiltinArity {
                    name: function.name(),
                    wanted,
                    given: operands.len(),
                },
            );
        }
        match function {
            MathFunction::Builtin(Builtin::CountLeadingZeros) => {
                self.builtin(Builtin::CountLeadingZeros, &mut operands, None, at)
            }
            MathFunction::Builtin(builtin)
                if rounds(builtin)
                    && self.is_number(operands[0])
                    && self.unplaced(operands[0]).is_none() =>
            {
                self.round(builtin, operands[0], at)
            }
            MathFunction::Builtin(builtin) => self.builtin(builtin, &mut operands, hint, at),
            MathFunction::Pow => self.binary(Operator::Power, operands[0], operands[1], None, at),
            MathFunction::Imul => self.wrapping_product([operands[0], operands[1]], at),
            MathFunction::Hypot => self.hypot(&mut operands, at),
            MathFunction::Test(test) => {
                let value = self.as_number(operands[0]).and_then(|value| self.as_float(value))?;
                self.prelude_call(test.routine(), &[value], at)
            }
            MathFunction::Extreme(_) | MathFunction::Fround | MathFunction::Random => Err(Reported),
        }
    }

    /// `Math.min` or `Math.max`, of any number of values and spread lists.
    fn extreme(
        &mut self,
        builtin: Builtin,
        args: &[syntax::ExprId],
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<ExprId> {
        let mut operands = Vec::new();
        for &arg in args {
            let syntax::ExprKind::Spread(list) = *self.syntax(arg) else {
                operands.push(self.expr(arg, None)?);
                continue;
            };
            let list = self.expr(list, None)?;
            match self.ty(list) {
                Type::Array(array) if array.length.is_none_or(|length| length > SPREAD_OUT) => {
                    operands.push(self.extreme_of_list(builtin, list, at)?)
                }
                ty if ty.stack_items().is_some() => {
                    operands.push(self.extreme_of_list(builtin, list, at)?)
                }
                _ => operands.extend(self.elements_of(list)?),
            }
        }
        let Some((&first, others)) = operands.split_first() else {
            return self.fail(
                at,
                OperationFault::BuiltinArity { name: builtin.name(), wanted: 2, given: 0 },
            );
        };
        others
            .iter()
            .try_fold(first, |best, next| self.builtin(builtin, &mut [best, *next], hint, at))
    }

    fn hypot(&mut self, sides: &mut [ExprId], at: Origin) -> Checked<ExprId> {
        if let Some(values) =
            sides.iter().map(|side| self.unplaced(*side)).collect::<Option<Vec<_>>>()
        {
            let length = values.iter().fold(0.0, |length, side| libm::hypot(length, side.value()));
            return Ok(self.add_number(Number::new(length, true), at));
        }
        let is_double = sides.iter().any(|side| self.traits(*side).contains(Traits::DOUBLE));
        let declared =
            sides.iter().find_map(|side| self.lane_of(*side)).filter(|lane| lane.is_float());
        let lane = if is_double { Scalar::F64 } else { declared.unwrap_or(Scalar::F32) };
        sides.iter_mut().for_each(|side| {
            *side = if self.is_untyped(*side) { *side } else { self.widened(*side, lane) }
        });
        sides.iter().try_for_each(|side| self.coerce(*side, &Type::Scalar(lane)).map(drop))?;
        let vector = self.construct(Type::Vector(sides.len() as u8, lane), sides, at);
        self.builtin(Builtin::Length, &mut [vector], None, at)
    }

    /// Rule 7.2, row 4. A small constant whole exponent multiplies.
    pub fn power(&mut self, base: ExprId, exponent: ExprId, at: Origin) -> Checked<ExprId> {
        let written = self.unplaced(exponent);
        let constant =
            self.tree.is_plain_constant(exponent).then(|| self.tree.literal(exponent)).flatten();
        let known = written
            .map(Number::value)
            .or(constant.filter(|value| value.scalar().is_float()).map(|value| value.to_f64()));
        let whole =
            known.filter(|known| known.fract() == 0.0 && known.abs() <= MULTIPLIED_EXPONENT);
        let is_integer = self.lane_of(base).is_some_and(Scalar::is_integer);
        if let Some(whole) =
            whole.filter(|whole| self.is_untyped(base) || is_integer && *whole >= 0.0)
        {
            if self.is_untyped(base) {
                self.flow_into_new(
                    base,
                    Role::Product,
                    if whole < 0.0 { Traits::UNBOUNDED } else { Traits::empty() },
                )?;
            }
            return Ok(self.derive(
                ExprKind::Power(base, whole as i32),
                self.ty(base).clone(),
                self.tree[base].lane,
                at,
            ));
        }
        let may_be_whole = self.is_number(base)
            && self.is_number(exponent)
            && !self.traits(exponent).intersects(Traits::FRACTION | Traits::QUOTIENT);
        if may_be_whole && known.is_none() && !self.wants_constant() {
            return self.whole_power(base, exponent, at);
        }
        let mut operands = [base, exponent];
        let lane = self.combine(&mut operands, Role::Ordered, Traits::FRACTION, None)?;
        let ty = self.ty(operands[0]).clone();
        if let Some(whole) = whole.filter(|_| ty.lanes().is_some_and(|(_, lane)| lane.is_float())) {
            return Ok(if whole == 1.0 {
                operands[0]
            } else {
                self.derive(ExprKind::Power(operands[0], whole as i32), ty, lane, at)
            });
        }
        if written.is_some() && matches!(ty, Type::Vector(..)) {
            operands[1] = self.splat(operands[1], &ty);
        }
        // The CPU's routine is slower for a negative base.
        if known.is_some_and(|known| known % 2.0 == 0.0) {
            operands[0] = self.builtin(Builtin::Abs, &mut [operands[0]], None, at)?;
        }
        self.builtin(Builtin::Pow, &mut operands, None, at)
    }

    /// A power whose exponent may be whole. Of a whole base it is whole where that is wanted.
    fn whole_power(&mut self, base: ExprId, exponent: ExprId, at: Origin) -> Checked<ExprId> {
        let is_fraction = self.traits(base).contains(Traits::FRACTION);
        let base = if is_fraction { base } else { self.as_number(base)? };
        let mut operands = [base, self.as_number(exponent)?];
        self.combine(&mut operands, Role::Ordered, Traits::FRACTION, None)?;
        let power = self.prelude_call("whole_power", &operands, at)?;
        if !is_fraction {
            self.flow_into_new(power, Role::Rounded, Traits::empty())?;
        }
        Ok(power)
    }

    /// A function of the prelude, as something to call.
    pub fn prelude_target(
        &mut self,
        name: &str,
        at: Origin,
    ) -> Checked<super::target::Target<'db>> {
        let db = self.db;
        let mut prelude = file_scope(db, Assumptions::get(db).prelude(db)).decls.iter();
        self.function_target(*prelude.find(|decl| decl.name(db) == name).ok_or(Reported)?, at)
    }

    pub fn prelude_call(&mut self, name: &str, args: &[ExprId], at: Origin) -> Checked<ExprId> {
        let target = self.prelude_target(name, at)?;
        let args: Arguments = args.iter().copied().map(Operand::Typed).collect();
        self.call(target, &[], &args, at)
    }

    /// Calls the hash that the prelude has for the seed's type.
    fn random(&mut self, seed: syntax::ExprId, at: Origin) -> Checked<ExprId> {
        let seed = self.typed(seed)?;
        self.require(seed, Scalar::F32);
        let Some((lanes @ 1..=3, Scalar::F32)) = self.ty(seed).lanes() else {
            return self.fail(at, OperationFault::BadSeed { ty: self.ty(seed).clone() });
        };
        self.prelude_call(HASHES[usize::from(lanes) - 1], &[seed], at)
    }
}
