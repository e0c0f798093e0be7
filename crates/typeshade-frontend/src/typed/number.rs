//! Written numbers, which take the type of the position that they stand in (Rules 5.1 to 5.5).

use typeshade_ir::{Literal, Scalar, eval};

use super::ids::ExprId;
use super::traits::Traits;
use crate::faults::NumberFault;

/// Whole numbers below this are exact in an `i64`.
const LARGEST_WHOLE: f64 = 9e18;
/// Doubles hold every whole number below this.
const LARGEST_EXACT: f64 = 9e15;
const SMALLEST_SENTINEL: f64 = 1e6;
const SMALLEST_SCRAMBLER: u64 = 1 << 16;
/// Stands for "not whole", which keeps a node small.
const NOT_WHOLE: i64 = i64::MIN;

/// A literal, or arithmetic over literals and untyped constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    /// The bits of its value as JavaScript computes it.
    pub bits: u64,
    /// Its value with truncating division, which is what an integer position gets.
    pub whole: i64,
    /// Whether a leaf has a point or an exponent.
    pub float: bool,
    /// Whether its outermost operator works on bits, so that it suits either integer type.
    pub bitwise: bool,
    pub spelling: Spelling,
    /// The first untyped constant that it is made from.
    pub constant: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Literal,
    /// The name of [`Number::constant`], which the output keeps where the types agree.
    Name,
    /// The step of `++`, or a whole value made from the length of a sized array.
    Counted,
    Computed,
}

impl Number {
    pub fn new(value: f64, float: bool) -> Number {
        let truncated = value as i64;
        let is_whole = truncated as f64 == value && value.abs() < LARGEST_WHOLE;
        let whole = if is_whole { truncated } else { NOT_WHOLE };
        Number {
            bits: value.to_bits(),
            whole,
            float,
            bitwise: false,
            spelling: Spelling::Computed,
            constant: None,
        }
    }

    /// A number that suits either integer type.
    pub fn of_bits(whole: i64) -> Number {
        Number { bitwise: true, ..Number::new(whole as f64, false) }
    }

    pub fn value(self) -> f64 {
        f64::from_bits(self.bits)
    }

    pub fn whole(self) -> Option<i64> {
        (self.whole != NOT_WHOLE).then_some(self.whole)
    }

    pub fn with_whole(self, whole: Option<i64>) -> Number {
        Number { whole: whole.unwrap_or(self.whole), ..self }
    }

    /// As the value of a constant, which is the double alone.
    pub fn stored(self) -> Number {
        Number { bitwise: self.bitwise, ..Number::new(self.value(), self.float) }
    }

    /// The integer type that holds it, `i32` if both do.
    pub fn integer_type(self) -> Scalar {
        if self.value() > f64::from(i32::MAX) { Scalar::U32 } else { Scalar::I32 }
    }

    /// Its type where nothing decides.
    pub fn default_type(self) -> Scalar {
        if self.is_counted() { self.integer_type() } else { Scalar::F32 }
    }

    fn is_counted(self) -> bool {
        self.bitwise || self.spelling == Spelling::Counted
    }

    /// Whether it is a quotient of whole numbers that leaves a remainder.
    pub fn is_inexact_quotient(self) -> bool {
        !self.float
            && self.whole().is_some_and(|whole| whole as f64 != self.value())
            && self.value().abs() < LARGEST_EXACT
    }

    /// What it brings to an unknown that it meets.
    pub fn traits(self) -> Traits {
        let value = self.value();
        let fits = (f64::from(i32::MIN)..=f64::from(u32::MAX)).contains(&value);
        // `1e9` is usually a sentinel, not a fraction.
        let is_sentinel = self.float && value.fract() == 0.0 && value.abs() >= SMALLEST_SENTINEL;
        let mut traits = Traits::empty();
        match !fits || is_sentinel {
            true => traits |= Traits::UNBOUNDED,
            false => traits.set(Traits::FRACTION, self.float || self.whole().is_none()),
        }
        traits.set(Traits::NEGATIVE, value < 0.0);
        traits.set(Traits::LARGE, fits && value > f64::from(i32::MAX));
        traits.set(Traits::COUNTED, self.is_counted());
        traits
    }

    /// Whether it is past the whole numbers that an `f32` holds.
    pub fn is_wide(self) -> bool {
        self.whole().is_some_and(|whole| whole.unsigned_abs() > 1 << f32::MANTISSA_DIGITS)
    }

    /// Whether it is a factor such as hashes use. `2^n - 1` is a scale instead.
    pub fn scrambles(self) -> bool {
        self.whole().map(i64::unsigned_abs).is_some_and(|factor| {
            !self.float
                && factor > SMALLEST_SCRAMBLER
                && factor % 2 == 1
                && !(factor + 1).is_power_of_two()
        })
    }

    /// Its low 32 bits, if it is whole, as a bit operator takes them.
    pub fn wrapped(self) -> Number {
        match self.whole() {
            Some(whole) => Number {
                spelling: self.spelling,
                constant: self.constant,
                ..Number::of_bits(whole)
            },
            None => Number::of_bits(self.value() as i64),
        }
    }

    /// The number that JavaScript has for it, where the top bit of a bit operator's result is a sign.
    pub fn as_javascript(self) -> Number {
        match self.whole().filter(|_| self.bitwise && self.integer_type() == Scalar::U32) {
            Some(bits) => Number::of_bits((bits as i32).into()),
            None => self,
        }
    }

    /// Its value as a lane of one type.
    pub fn literal(self, wanted: Scalar) -> Result<Literal, NumberFault> {
        let value = self.value();
        match (wanted, self.whole()) {
            (Scalar::Bool, _) => Err(NumberFault::ForBool),
            (Scalar::F16 | Scalar::F32 | Scalar::F64, _) if self.as_javascript() != self => {
                self.as_javascript().literal(wanted)
            }
            // `Number.MAX_VALUE` and `Number.MIN_VALUE` are those of the type that they get.
            (Scalar::F32, _) if value.abs() == f64::MAX => {
                Ok(Literal::F32(f32::MAX.copysign(value as f32)))
            }
            (Scalar::F32, _) if self.bits == 1 => Ok(Literal::F32(f32::MIN_POSITIVE)),
            (Scalar::F32, _) if value.is_finite() && !(value as f32).is_finite() => {
                Err(NumberFault::BeyondF32 { value })
            }
            (Scalar::F16, _)
                if value.is_finite() && !Literal::from_f64(wanted, value).to_f64().is_finite() =>
            {
                Err(NumberFault::BeyondF16 { value })
            }
            (Scalar::F16 | Scalar::F32 | Scalar::F64, _) => Ok(Literal::from_f64(wanted, value)),
            (Scalar::Narrow(_), _) => Ok(eval::convert_literal(Literal::F64(value), wanted)),
            // The result of a bit operator is a pattern of 32 bits, which suits either type.
            (_, Some(whole)) if self.bitwise => Ok(Literal::from_bits(wanted, whole as u64)),
            (_, whole) if self.float || whole.is_none() && value.abs() < LARGEST_WHOLE => {
                Err(NumberFault::FloatForInteger { wanted, value })
            }
            (Scalar::I32, whole) => whole
                .and_then(|whole| whole.try_into().ok())
                .map(Literal::I32)
                .ok_or(NumberFault::BeyondI32 { value }),
            (Scalar::U32, whole) => whole
                .and_then(|whole| whole.try_into().ok())
                .map(Literal::U32)
                .ok_or(NumberFault::BeyondU32 { value }),
        }
    }
}
