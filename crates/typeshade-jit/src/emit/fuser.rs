//! The fused operations of routines, on any instruction set.
//!
//! Where no instruction fuses, floats are multiplied and added as doubles. The product is exact, so
//! the result is right unless rounding the sum has put it just between two floats. Doubles are
//! multiplied and added apart, and a lane where the small error might show takes the rare path.

use typeshade_ir::eval::{Inlined, Machine, Operators, Primitive, Routine};
use typeshade_ir::{Literal, Scalar};

use super::calculator::{Calculator, Piece};
use super::odd_sum::odd_sum;
use crate::vector::Op;

/// The bits of a double's mantissa that a float lacks.
const EXTRA_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
/// In the last places of a double near 1, over sixteen times what unfused doubles can be off by. Only
/// `pow` has any, and its error is that of an exponent below 2^8, with a few roundings.
const SLACK: u32 = 1 << 16;

/// Whether rounding twice changes none of a routine's results. The sum in a remainder is exact, and
/// `tests/it/rounding.rs` tries every operand of the others.
fn may_round_twice(routine: Routine) -> bool {
    use Routine::*;
    matches!(routine, Sin | Cos | Exp | Exp2 | Log | Log2 | Tanh | Remainder)
}

/// Spells a routine out, if it can be.
pub(super) fn inline(
    calculator: Calculator<'_>,
    routine: Routine,
    [x, y]: [Piece; 2],
) -> Option<Inlined<Piece>> {
    let mut fuser = Fuser { calculator, routine, doubts: Vec::new() };
    let Inlined { usual, is_rare } = routine.inline(&mut fuser, x, y)?;
    let Fuser { mut calculator, doubts, .. } = fuser;
    let either = |a, b| calculator.apply(Primitive::Or, &[a, b]);
    Some(Inlined { usual, is_rare: is_rare.into_iter().chain(doubts).reduce(either) })
}

struct Fuser<'a> {
    calculator: Calculator<'a>,
    routine: Routine,
    /// The lanes in which a double may round another way than if it were fused.
    doubts: Vec<Piece>,
}

impl Machine for Fuser<'_> {
    type Lane = Piece;

    fn constant(&mut self, literal: Literal) -> Piece {
        self.calculator.constant(literal)
    }

    fn scalar(&self, lane: Piece) -> Scalar {
        lane.scalar
    }

    fn apply(&mut self, op: Primitive, operands: &[Piece]) -> Piece {
        match (op, operands[0].scalar) {
            _ if self.calculator.code.fuses() => {}
            (Primitive::MultiplyAdd, Scalar::F32) => {
                return self.of_floats([operands[0], operands[1], operands[2]]);
            }
            (Primitive::MultiplyAdd, _) => {
                let product = self.calculator.apply(Primitive::Multiply, &operands[..2]);
                return self.calculator.apply(Primitive::Add, &[product, operands[2]]);
            }
            (Primitive::Round, Scalar::F64) => self.doubt_near_half(operands[0]),
            (Primitive::Convert(Scalar::F32), Scalar::F64) => {
                self.doubt_between_floats(operands[0])
            }
            _ => {}
        }
        self.calculator.apply(op, operands)
    }
}

impl Fuser<'_> {
    fn doubt_near_half(&mut self, double: Piece) {
        let m = &mut self.calculator;
        let whole = m.apply(Primitive::Round, &[double]);
        let rest = m.apply(Primitive::Subtract, &[double, whole]);
        let distance = m.apply(Primitive::Abs, &[rest]);
        let safe = m.number(double, 0.5 - f64::from(SLACK) * f64::EPSILON);
        self.doubts.push(m.apply(Primitive::Less, &[safe, distance]));
    }

    fn doubt_between_floats(&mut self, double: Piece) {
        let m = &mut self.calculator;
        let low = m.half(double, 0);
        let past =
            m.with_number(Primitive::Subtract, low, ((1 << (EXTRA_BITS - 1)) - SLACK).into());
        let past = m.with_number(Primitive::And, past, ((1 << EXTRA_BITS) - 1u32).into());
        self.doubts.push(m.with_number(Primitive::Less, past, (2 * SLACK).into()));
    }

    fn of_floats(&mut self, floats: [Piece; 3]) -> Piece {
        let [a, b, addend] = floats.map(|float| match self.calculator.code.bits(float.value()) {
            Some(bits) => self.constant(Literal::F64(f32::from_bits(bits as u32).into())),
            None => self.apply(Primitive::Convert(Scalar::F64), &[float]),
        });
        let product = self.apply(Primitive::Multiply, &[a, b]);
        let sum = self.calculator.by_halves(Scalar::F64, |code, half| {
            let terms = [product, addend].map(|it| it.halves[half]);
            match may_round_twice(self.routine) {
                true => code.op(Op::Add, &terms),
                false => odd_sum(code, terms),
            }
        });
        self.calculator.apply(Primitive::Convert(Scalar::F32), &[sum])
    }
}
