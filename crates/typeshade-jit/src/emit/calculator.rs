//! The primitives, on one scalar or on one vector's worth of lanes.

use typeshade_ir::eval::{Machine, Operators, Primitive};
use typeshade_ir::{Literal, Scalar};

use crate::vector::{Builder, Op, Order, Rounding, Sign, Ty, Value};

/// The least float that is beyond an `i32`.
const SIGNED_LIMIT: f64 = 2_147_483_648.0;
/// Adding this to a whole double leaves its low word in that of the sum.
const LOW_WORD: f64 = (3u64 << 51) as f64;

/// How many steps back a bound of a float is looked for.
const CEILING_DEPTH: u32 = 3;

/// A scalar, or a vector's worth of lanes. Doubles need two vectors; any other has one value twice.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub halves: [Value; 2],
    pub scalar: Scalar,
}

impl Piece {
    pub fn of(value: Value, scalar: Scalar) -> Piece {
        Piece { halves: [value; 2], scalar }
    }

    pub fn value(self) -> Value {
        self.halves[0]
    }
}

pub(super) fn type_of(scalar: Scalar, is_vector: bool) -> Ty {
    let types = match scalar {
        Scalar::Bool => [Ty::Bool, Ty::Mask],
        Scalar::I32 | Scalar::U32 => [Ty::I32, Ty::Words],
        Scalar::F32 => [Ty::F32, Ty::Floats],
        Scalar::F64 => [Ty::F64, Ty::Doubles],
        Scalar::Narrow(narrow) => return type_of(narrow.wide(), is_vector),
    };
    types[usize::from(is_vector)]
}

pub(super) struct Calculator<'a> {
    pub code: &'a mut Builder,
    pub is_vector: bool,
}

impl Machine for Calculator<'_> {
    type Lane = Piece;

    fn constant(&mut self, literal: Literal) -> Piece {
        let scalar = literal.scalar();
        let bits =
            if scalar == Scalar::Bool { literal.bits().wrapping_neg() } else { literal.bits() };
        Piece::of(self.code.constant(type_of(scalar, self.is_vector), bits), scalar)
    }

    fn scalar(&self, lane: Piece) -> Scalar {
        lane.scalar
    }

    fn apply(&mut self, op: Primitive, operands: &[Piece]) -> Piece {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let sign = if a.scalar == Scalar::I32 { Sign::Signed } else { Sign::Unsigned };
        let sign_bit = if a.scalar == Scalar::F64 { 1 << 63 } else { 1 << 31 };
        let plain = match (op, a.scalar) {
            (Primitive::Select, _) => return self.select(a, operands[1], b),
            (Primitive::Convert(to), _) => return self.convert(a, to),
            (Primitive::Bitcast(to), _) => return self.change(Op::Cast, a, to),
            (Primitive::Divide, Scalar::U32) => return self.quotient(a, b, u32::MAX),
            (Primitive::Divide, Scalar::I32) => return self.signed_quotient(a, b),
            (Primitive::Negate, Scalar::F32 | Scalar::F64) => {
                return self.with(Op::Xor, a, sign_bit);
            }
            (Primitive::Abs, Scalar::F32 | Scalar::F64) => return self.with(Op::And, a, !sign_bit),
            (Primitive::Negate, _) => {
                let zero = self.number(a, 0.0);
                return self.each(Op::Subtract, &[zero, a]);
            }
            (Primitive::Abs, _) => {
                let opposite = self.apply(Primitive::Negate, &[a]);
                return self.each(Op::Greatest(Sign::Signed), &[a, opposite]);
            }
            (Primitive::Not, Scalar::I32 | Scalar::U32) => return self.with(Op::Xor, a, !0),
            (Primitive::ShiftLeft | Primitive::ShiftRight, _) => {
                let count = self.shift_count(b);
                let shift =
                    if op == Primitive::ShiftLeft { Op::ShiftLeft } else { Op::ShiftRight(sign) };
                return self.each(shift, &[a, count]);
            }
            (Primitive::Equal, Scalar::Bool) => {
                let differ = self.each(Op::Xor, operands);
                return self.each(Op::Not, &[differ]);
            }
            (Primitive::Xor, _) | (Primitive::NotEqual, Scalar::Bool) => Op::Xor,
            (Primitive::Equal, _) => return self.compare(Order::Equal, [a, b]),
            (Primitive::NotEqual, _) => return self.compare(Order::NotEqual, [a, b]),
            (Primitive::Less, _) => return self.compare(Order::Less(sign), [a, b]),
            (Primitive::LessEqual, _) => return self.compare(Order::LessEqual(sign), [a, b]),
            (Primitive::Add, _) => Op::Add,
            (Primitive::Subtract, _) => Op::Subtract,
            (Primitive::Multiply, _) => Op::Multiply,
            (Primitive::Divide, _) => Op::Divide,
            (Primitive::MultiplyAdd, _) => Op::MultiplyAdd,
            (Primitive::And, _) => Op::And,
            (Primitive::Or, _) => Op::Or,
            (Primitive::Not, _) => Op::Not,
            (Primitive::Least, _) => Op::Least(sign),
            (Primitive::Greatest, _) => Op::Greatest(sign),
            (Primitive::Sqrt, _) => Op::Sqrt,
            (Primitive::Floor, _) => Op::Round(Rounding::Down),
            (Primitive::Ceil, _) => Op::Round(Rounding::Up),
            (Primitive::Trunc, _) => Op::Round(Rounding::TowardZero),
            (Primitive::Round, _) => Op::Round(Rounding::Nearest),
            (Primitive::Routine(_), _) => unreachable!("a routine is more than a calculation"),
        };
        self.each(plain, operands)
    }
}

impl Calculator<'_> {
    fn is_split(&self, scalar: Scalar) -> bool {
        self.is_vector && scalar == Scalar::F64
    }

    pub fn by_halves(
        &mut self,
        scalar: Scalar,
        mut half: impl FnMut(&mut Builder, usize) -> Value,
    ) -> Piece {
        let low = half(self.code, 0);
        Piece {
            halves: [low, if self.is_split(scalar) { half(self.code, 1) } else { low }],
            scalar,
        }
    }

    fn each(&mut self, op: Op, operands: &[Piece]) -> Piece {
        self.by_halves(operands[0].scalar, |code, half| {
            let args: smallvec::SmallVec<[_; 3]> =
                operands.iter().map(|it| it.halves[half]).collect();
            code.op(op, &args)
        })
    }

    fn with(&mut self, op: Op, piece: Piece, bits: u64) -> Piece {
        self.by_halves(piece.scalar, |code, half| code.with(op, piece.halves[half], bits))
    }

    /// One operation that gives another type of the same size, or any other scalar.
    fn change(&mut self, op: Op, piece: Piece, to: Scalar) -> Piece {
        Piece::of(self.code.typed(op, type_of(to, self.is_vector), &[piece.value()]), to)
    }

    fn compare(&mut self, order: Order, pair: [Piece; 2]) -> Piece {
        let truths = self.each(Op::Compare(order), &pair);
        let truth = match self.is_split(truths.scalar) {
            true => self.code.typed(Op::Narrow, Ty::Mask, &truths.halves),
            false => truths.value(),
        };
        Piece::of(truth, Scalar::Bool)
    }

    fn select(&mut self, test: Piece, then: Piece, otherwise: Piece) -> Piece {
        let is_split = self.is_split(then.scalar);
        self.by_halves(then.scalar, |code, half| {
            let mut test = test.value();
            if is_split {
                test = code.typed(Op::Widen(half as u8), Ty::HalfMask, &[test]);
            }
            code.op(Op::Select, &[test, then.halves[half], otherwise.halves[half]])
        })
    }

    /// It stays plain to see when all lanes have one count.
    fn shift_count(&mut self, count: Piece) -> Piece {
        let Some(shared) = self.code.operands_of(Op::Splat, count.value()) else {
            return self.with(Op::And, count, 31);
        };
        let low = self.code.with(Op::And, shared[0], 31);
        self.change(Op::Splat, Piece::of(low, count.scalar), count.scalar)
    }

    /// A double from its low and high words.
    pub fn join(&mut self, words: [Piece; 2]) -> Piece {
        let words = words.map(Piece::value);
        if self.is_vector {
            return self.by_halves(Scalar::F64, |code, half| {
                let both = code.op(Op::Interleave(half as u8), &words);
                code.cast(both, Ty::Doubles)
            });
        }
        let [low, high] = words.map(|word| self.code.typed(Op::Resize, Ty::I64, &[word]));
        let raised = self.code.with(Op::ShiftLeft, high, 32);
        let bits = self.code.op(Op::Or, &[low, raised]);
        Piece::of(self.code.cast(bits, Ty::F64), Scalar::F64)
    }

    /// The low or high word of a double.
    pub fn half(&mut self, double: Piece, half: u8) -> Piece {
        let word = if self.is_vector {
            let words = double.halves.map(|half| self.code.cast(half, Ty::Words));
            self.code.op(Op::Deinterleave(half), &words)
        } else {
            let bits = self.code.cast(double.value(), Ty::I64);
            let lowered =
                self.code.with(Op::ShiftRight(Sign::Unsigned), bits, 32 * u64::from(half));
            self.code.typed(Op::Resize, Ty::I32, &[lowered])
        };
        Piece::of(word, Scalar::U32)
    }

    fn convert(&mut self, piece: Piece, to: Scalar) -> Piece {
        match (piece.scalar, to) {
            (Scalar::F32 | Scalar::F64, Scalar::I32 | Scalar::U32) => self.saturate(piece, to),
            (Scalar::U32, _) if !self.is_vector => {
                let wide = self.code.typed(Op::Resize, Ty::I64, &[piece.value()]);
                self.change(Op::Convert, Piece::of(wide, Scalar::I32), to)
            }
            (Scalar::U32, Scalar::F64) => {
                let lowered = Piece { scalar: Scalar::I32, ..self.with(Op::Xor, piece, 1 << 31) };
                let lowered = self.convert(lowered, to);
                self.with_number(Primitive::Add, lowered, SIGNED_LIMIT)
            }
            (Scalar::U32, _) => {
                // Each half converts exactly, so only their sum rounds.
                let halves = [(Op::ShiftRight(Sign::Unsigned), 16), (Op::And, 0xffff)];
                let [high, low] = halves.map(|(op, bits)| {
                    let half = self.with(op, piece, bits);
                    self.change(Op::Convert, half, to)
                });
                let high = self.with_number(Primitive::Multiply, high, 65536.0);
                self.each(Op::Add, &[high, low])
            }
            (_, Scalar::F64) if self.is_vector => self.by_halves(to, |code, half| {
                code.typed(Op::Widen(half as u8), Ty::Doubles, &[piece.value()])
            }),
            (Scalar::F64, _) if self.is_vector => {
                Piece::of(self.code.typed(Op::Narrow, Ty::Floats, &piece.halves), to)
            }
            _ => self.change(Op::Convert, piece, to),
        }
    }

    /// What an `f32` is never above, if the last few steps that made it show that.
    fn ceiling(&self, float: Value, depth: u32) -> Option<f64> {
        let (op, args) = self.code.parts(float);
        let inner = |at: usize| self.ceiling(args[at], depth.checked_sub(1)?);
        let constant =
            |at: usize| Some(f64::from(f32::from_bits(self.code.bits(args[at])? as u32)));
        match op {
            // The second operand is chosen whenever the two are not ordered.
            Op::Least(_) => constant(0).or(constant(1)).filter(|cap| !cap.is_nan()),
            Op::Greatest(_) => {
                Some(constant(0).or(constant(1))?.max(inner(0).or_else(|| inner(1))?))
            }
            Op::Round(_) => Some(inner(0)?.ceil()),
            Op::Multiply => {
                Some(inner(0)?.max(1.0) * constant(1).filter(|factor| *factor > 0.0)? * 1.001)
            }
            _ => None,
        }
    }

    /// From a float to an integer, as Rust's `as` does.
    fn saturate(&mut self, float: Piece, to: Scalar) -> Piece {
        let [low, limit] = if to == Scalar::I32 {
            [-SIGNED_LIMIT, SIGNED_LIMIT]
        } else {
            [0.0, 2.0 * SIGNED_LIMIT]
        };
        let is_capped =
            self.ceiling(float.value(), CEILING_DEPTH).is_some_and(|ceiling| ceiling < limit);
        let zero = self.number(float, 0.0);
        let number = if to == Scalar::I32 {
            let is_number = self.apply(Primitive::LessEqual, &[float, float]);
            self.select(is_number, float, zero)
        } else {
            self.apply(Primitive::Greatest, &[float, zero])
        };
        if float.scalar == Scalar::F64 {
            let raised = self.with_number(Primitive::Greatest, number, low);
            let clamped = self.with_number(Primitive::Least, raised, limit - 1.0);
            return Piece { scalar: to, ..self.whole_part(clamped) };
        }
        let integer = match to {
            Scalar::I32 => self.change(Op::Convert, number, to),
            _ if !self.is_vector => self.whole_part(number),
            _ => {
                let top = self.number(number, SIGNED_LIMIT);
                let is_high = self.apply(Primitive::LessEqual, &[top, number]);
                let excess = self.select(is_high, top, zero);
                let rest = self.each(Op::Subtract, &[number, excess]);
                let rest = self.change(Op::Convert, rest, to);
                let raised = self.with(Op::Xor, rest, 1 << 31);
                self.select(is_high, raised, rest)
            }
        };
        if is_capped {
            return integer;
        }
        let fits = self.with_number(Primitive::Less, number, limit);
        let greatest = self.number(integer, limit - 1.0);
        self.select(fits, integer, greatest)
    }

    /// The low word of the whole part of a scalar float, or of doubles, within 33 bits.
    fn whole_part(&mut self, float: Piece) -> Piece {
        if !self.is_vector {
            let wide = self.code.typed(Op::Convert, Ty::I64, &[float.value()]);
            return Piece::of(self.code.typed(Op::Resize, Ty::I32, &[wide]), Scalar::U32);
        }
        let whole = self.apply(Primitive::Trunc, &[float]);
        let shifted = self.with_number(Primitive::Add, whole, LOW_WORD);
        self.half(shifted, 0)
    }

    fn signed_quotient(&mut self, a: Piece, b: Piece) -> Piece {
        if self.is_vector && self.code.bits(b.value()).is_none() {
            return Piece { scalar: a.scalar, ..self.quotient_of_doubles([a, b]) };
        }
        let [dividend, divisor] =
            [a, b].map(|it| Piece { scalar: Scalar::U32, ..self.apply(Primitive::Abs, &[it]) });
        let size = self.quotient(dividend, divisor, 1 << 31);
        let signs = self.each(Op::Xor, &[a, b]);
        let sign = self.with(Op::ShiftRight(Sign::Signed), signs, 31);
        let flipped = self.each(Op::Xor, &[sign, size]);
        self.each(Op::Subtract, &[flipped, sign])
    }

    /// A double is never rounded across a whole number when it divides two 32-bit integers.
    fn quotient_of_doubles(&mut self, pair: [Piece; 2]) -> Piece {
        let doubles = pair.map(|integer| self.convert(integer, Scalar::F64));
        let quotient = self.each(Op::Divide, &doubles);
        self.whole_part(quotient)
    }

    /// Divides an unsigned number up to `greatest`. Any divisor is safe, even in a lane that is idle.
    fn quotient(&mut self, a: Piece, b: Piece, greatest: u32) -> Piece {
        let down = Op::ShiftRight(Sign::Unsigned);
        let divisor = match self.code.bits(b.value()) {
            None if self.is_vector => return self.quotient_of_doubles([a, b]),
            None => {
                let positive = self.with(Op::Greatest(Sign::Unsigned), b, 1);
                return self.each(Op::Divide, &[a, positive]);
            }
            Some(divisor) if divisor.count_ones() <= 1 => {
                return self.with(down, a, divisor.max(1).ilog2().into());
            }
            Some(divisor) => divisor,
        };
        // By Granlund and Montgomery's reciprocal, whose 33rd bit is only needed if 32 are too few.
        let shift = u64::from(divisor.ilog2());
        let scale = 1 << (32 + shift);
        let reciprocal = u64::div_ceil(scale, divisor);
        let high = if (reciprocal * divisor - scale) * u64::from(greatest) < scale {
            self.with(Op::MultiplyHigh, a, reciprocal)
        } else {
            let low_bits = (((2 << shift) - divisor) << 32) / divisor + 1;
            let part = self.with(Op::MultiplyHigh, a, low_bits);
            let rest = self.each(Op::Subtract, &[a, part]);
            let half = self.with(down, rest, 1);
            self.each(Op::Add, &[half, part])
        };
        self.with(down, high, shift)
    }
}
