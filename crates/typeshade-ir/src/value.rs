//! Constant values.

use std::fmt;
use std::hash::{Hash, Hasher};

use half::f16;

use crate::{Narrow, Scalar, Type};

/// The value of one lane. Floats are compared and hashed by their bits.
#[derive(Clone, Copy, Debug)]
pub enum Literal {
    /// A `bool`.
    Bool(bool),
    /// An `i32`.
    I32(i32),
    /// A `u32`.
    U32(u32),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// The bits of a narrow lane, zero-extended.
    Narrow(Narrow, u16),
}

/// The half nearest to a double, ties to even.
fn nearest_half(number: f64) -> f16 {
    // `half` looks at only the high word of a double, so it is given one that is rounded already.
    let binade = f64::from_bits(number.to_bits() & f64::INFINITY.to_bits());
    let spacing = binade.clamp(f16::MIN_POSITIVE.into(), 65536.0) * f64::from(f16::EPSILON);
    f16::from_f64_const((number / spacing).round_ties_even() * spacing)
}

impl Literal {
    /// The lane with the given bit pattern.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn from_bits(scalar: Scalar, bits: u64) -> Literal {
        match scalar {
            Scalar::Bool => Literal::Bool(bits != 0),
            Scalar::I32 => Literal::I32(bits as i32),
            Scalar::U32 => Literal::U32(bits as u32),
            Scalar::F32 => Literal::F32(f32::from_bits(bits as u32)),
            Scalar::F64 => Literal::F64(f64::from_bits(bits)),
            Scalar::Narrow(narrow) => Literal::Narrow(narrow, (bits as u32 & narrow.mask()) as u16),
        }
    }

    /// The lane nearest to a number.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn from_f64(scalar: Scalar, number: f64) -> Literal {
        match scalar {
            Scalar::Bool => Literal::Bool(number != 0.0),
            Scalar::I32 => Literal::I32(number as i32),
            Scalar::U32 => Literal::U32(number as u32),
            Scalar::F32 => Literal::F32(number as f32),
            Scalar::F64 => Literal::F64(number),
            Scalar::Narrow(narrow) => match narrow.range() {
                Some((least, greatest)) => {
                    Literal::from_bits(scalar, (number as i32).clamp(least, greatest) as u64)
                }
                None => Literal::Narrow(narrow, nearest_half(number).to_bits()),
            },
        }
    }

    /// Its type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn scalar(self) -> Scalar {
        match self {
            Literal::Bool(_) => Scalar::Bool,
            Literal::I32(_) => Scalar::I32,
            Literal::U32(_) => Scalar::U32,
            Literal::F32(_) => Scalar::F32,
            Literal::F64(_) => Scalar::F64,
            Literal::Narrow(narrow, _) => Scalar::Narrow(narrow),
        }
    }

    /// Its bit pattern, zero-extended.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bits(self) -> u64 {
        match self {
            Literal::Bool(value) => value.into(),
            Literal::I32(value) => (value as u32).into(),
            Literal::U32(value) => value.into(),
            Literal::F32(value) => value.to_bits().into(),
            Literal::F64(value) => value.to_bits(),
            Literal::Narrow(_, bits) => bits.into(),
        }
    }

    /// Its exact value as a double.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn to_f64(self) -> f64 {
        match self {
            Literal::Bool(value) => u8::from(value).into(),
            Literal::I32(value) => value.into(),
            Literal::U32(value) => value.into(),
            Literal::F32(value) => value.into(),
            Literal::F64(value) => value,
            Literal::Narrow(Narrow::F16, bits) => f16::from_bits(bits).into(),
            Literal::Narrow(Narrow::I8, bits) => (bits as i8).into(),
            Literal::Narrow(Narrow::I16, bits) => (bits as i16).into(),
            Literal::Narrow(_, bits) => bits.into(),
        }
    }

    /// The same number in its [`Scalar::wide`] type.
    #[inline]
    pub fn wide(self) -> Literal {
        match self {
            Literal::Narrow(narrow, _) => Literal::from_f64(narrow.wide(), self.to_f64()),
            _ => self,
        }
    }

    /// The value of an `i32` or `u32`.
    #[inline]
    pub fn as_integer(self) -> Option<i64> {
        match self {
            Literal::I32(value) => Some(value.into()),
            Literal::U32(value) => Some(value.into()),
            _ => None,
        }
    }
}

impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        self.scalar() == other.scalar() && self.bits() == other.bits()
    }
}

impl Eq for Literal {}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Literal::Bool(value) => write!(f, "{value}"),
            Literal::I32(value) => write!(f, "{value}i"),
            Literal::U32(value) => write!(f, "{value}u"),
            Literal::F32(value) => write!(f, "{value:?}f"),
            Literal::F64(value) => write!(f, "{value:?}d"),
            Literal::Narrow(narrow, bits) => write!(f, "bits<{}>({bits:#x})", narrow.name()),
        }
    }
}

/// A value of any type that can be copied. Its [`Type`] is kept apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// One lane.
    Scalar(Literal),
    /// The lanes of a vector, columns of a matrix, elements of an array or fields of a struct.
    Composite(Vec<Value>),
}

impl From<Literal> for Value {
    fn from(literal: Literal) -> Value {
        Value::Scalar(literal)
    }
}

impl Value {
    /// The zero of a type.
    pub fn zero(ty: &Type) -> Value {
        match ty {
            Type::Scalar(scalar) | Type::Atomic(scalar) => Literal::from_bits(*scalar, 0).into(),
            _ => Value::Composite(ty.parts().map(|part| Value::zero(&part)).collect()),
        }
    }

    /// The lane, if it is one.
    pub fn literal(&self) -> Option<Literal> {
        match self {
            Value::Scalar(literal) => Some(*literal),
            Value::Composite(_) => None,
        }
    }

    /// Its parts; none for a lane.
    pub fn parts(&self) -> &[Value] {
        match self {
            Value::Scalar(_) => &[],
            Value::Composite(parts) => parts,
        }
    }

    /// Visits every lane, in memory order.
    pub fn for_each_lane(&self, visit: &mut impl FnMut(Literal)) {
        match self {
            Value::Scalar(literal) => visit(*literal),
            Value::Composite(parts) => parts.iter().for_each(|part| part.for_each_lane(visit)),
        }
    }

    /// Whether any lane passes a test.
    pub fn any_lane(&self, test: impl Fn(Literal) -> bool) -> bool {
        let mut found = false;
        self.for_each_lane(&mut |lane| found |= test(lane));
        found
    }
}
