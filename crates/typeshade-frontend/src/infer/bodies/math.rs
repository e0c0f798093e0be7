//! Predeclared functions that are spelled with others: `Math`, powers, folds and `random` (Rule 9.4).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Builtin, Scalar, Shape, Type};

use super::inference::Inference;
use super::target::Operand;
use crate::faults::{CallFault, Checked, OperationFault, Reported};
use crate::infer::facts::Assumptions;
use crate::infer::unknowns::Accepts;
use crate::resolve::file_scope;
use crate::resolve::predeclared::{Expansion, MathFunction, Predeclared};
use crate::syntax::{self, Call, Operator, Prefix};
use crate::typed::{ArrayMethod, ExprId, ExprKind, Lane, Number};

/// The largest whole exponent that is computed by multiplying.
const MULTIPLIED_EXPONENT: f64 = 64.0;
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
            _ => self.operands(args)?,
        };
        let wanted = match function {
            MathFunction::Extreme(_) => operands.len().max(2),
            MathFunction::Hypot => operands.len().clamp(2, 4),
            MathFunction::Pow | MathFunction::Imul => 2,
            MathFunction::Builtin(builtin) if let Shape::Lanewise(count, _) = builtin.shape() => {
                count.into()
            }
            MathFunction::Builtin(_) | MathFunction::Fround | MathFunction::Random => 1,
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
        // Written numbers alone would be `f32`, although a double is wanted.
        if matches!(function, MathFunction::Pow | MathFunction::Hypot)
            && hint == Some(Scalar::F64)
            && operands.iter().all(|operand| self.unplaced(*operand).is_some())
        {
            self.place_number(operands[0], Scalar::F64)?;
        }
        match function {
            MathFunction::Builtin(Builtin::CountLeadingZeros) => {
                self.builtin(Builtin::CountLeadingZeros, &mut operands, None, at)
            }
            MathFunction::Builtin(builtin) => self.builtin(builtin, &mut operands, hint, at),
            MathFunction::Extreme(builtin) => {
                let lane = operands.iter().find_map(|operand| self.lane_of(*operand)).or(hint);
                operands[1..].iter().try_fold(operands[0], |best, next| {
                    self.builtin(builtin, &mut [best, *next], lane, at)
                })
            }
            MathFunction::Pow => self.power(operands[0], operands[1], at),
            MathFunction::Imul => {
                self.unify(&mut operands, Accepts::Integer, hint)?;
                self.binary(Operator::Plain(BinaryOp::Multiply), operands[0], operands[1], None, at)
            }
            MathFunction::Hypot => self.hypot(&mut operands, at),
            MathFunction::Fround | MathFunction::Random => Err(Reported),
        }
    }

    fn hypot(&mut self, sides: &mut [ExprId], at: Origin) -> Checked<ExprId> {
        let lane = match self.unify(sides, Accepts::Float, Some(Scalar::F32))? {
            Lane::Open(unknown) => Some(self.force(unknown, at)),
            _ => self.ty(sides[0]).scalar(),
        };
        let lane = lane.filter(|lane| lane.is_float()).unwrap_or(Scalar::F32);
        sides.iter().try_for_each(|side| self.coerce(*side, &Type::Scalar(lane)).map(drop))?;
        let vector = self.construct(Type::Vector(sides.len() as u8, lane), sides, at);
        self.builtin(Builtin::Length, &mut [vector], None, at)
    }

    /// Rule 7.2, row 4. A small constant whole exponent multiplies.
    pub fn power(&mut self, base: ExprId, exponent: ExprId, at: Origin) -> Checked<ExprId> {
        let written = self.unplaced(exponent);
        self.evaluate_now(exponent);
        let constant =
            self.tree.is_plain_constant(exponent).then(|| self.tree.literal(exponent)).flatten();
        let known = written
            .map(Number::value)
            .or(constant.filter(|value| value.scalar().is_float()).map(|value| value.to_f64()));
        let mut operands = [base, exponent];
        let lane = self.unify(&mut operands, Accepts::Float, Some(Scalar::F32))?;
        let ty = self.ty(operands[0]).clone();
        let whole =
            known.filter(|known| known.fract() == 0.0 && known.abs() <= MULTIPLIED_EXPONENT);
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

    /// Calls the hash that the prelude has for the seed's type.
    fn random(&mut self, seed: syntax::ExprId, at: Origin) -> Checked<ExprId> {
        let db = self.db;
        let seed = self.typed(seed)?;
        self.require(seed, Accepts::Exactly(Scalar::F32));
        let Some((lanes @ 1..=3, Scalar::F32)) = self.ty(seed).lanes() else {
            return self.fail(at, OperationFault::BadSeed { ty: self.ty(seed).clone() });
        };
        let mut prelude = file_scope(db, Assumptions::get(db).prelude(db)).decls.iter();
        let hash =
            prelude.find(|decl| decl.name(db) == HASHES[usize::from(lanes) - 1]).ok_or(Reported)?;
        let hash = self.function_target(*hash, at)?;
        self.call(hash, &[], &[Operand::Typed(seed)], None, at)
    }
}
