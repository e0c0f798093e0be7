//! Operations that generated code calls rather than spells out.
//!
//! The oracle applies one to a lane and generated code to a batch. Both run the same arithmetic, so
//! they agree bit for bit at any vector width.

use half::f16;

use super::{sine, transcendental as math};
use crate::Literal;

/// Hands the names of all routines to another macro.
#[macro_export]
macro_rules! with_routines {
    ($then:ident) => {
        $then! {
            Sin Cos Tan Asin Acos Atan2 Sinh Cosh Tanh Asinh Acosh Atanh Exp Exp2 Log Log2 Pow Ldexp
            Expm1 Log1p Log10 Cbrt Remainder Fraction Exponent
            ToHalf FromHalf CountLeadingZeros CountTrailingZeros CountOneBits ReverseBits
        }
    };
}

/// Hands the name of each routine that takes `f64`, with its function, to another macro.
#[macro_export]
macro_rules! with_double_routines {
    ($then:ident) => {
        $then! {
            Sin sin(x) Cos cos(x) Tan tan(x) Asin asin(x) Acos acos(x) Atan2 atan2(x, y)
            Sinh sinh(x) Cosh cosh(x) Tanh tanh(x) Asinh asinh(x) Acosh double_acosh(x) Atanh atanh(x)
            Exp exp(x) Exp2 exp2(x) Expm1 expm1(x) Log log(x) Log2 log2(x) Log10 log10(x)
            Log1p log1p(x) Pow pow(x, y) Cbrt cbrt(x) Remainder double_remainder(x, y)
            Fraction fraction(x) Exponent exponent(x)
        }
    };
}

macro_rules! on_doubles {
    ($($name:ident $function:ident($($operand:ident),*))*) => {
        impl Routine {
            /// The result for doubles. `libm` gives the same bits on every platform.
            #[inline]
            pub fn apply_to_doubles(self, first: f64, second: f64) -> f64 {
                use {libm::*, math::{double_acosh, double_remainder, exponent, fraction}};
                match self {
                    $(Routine::$name => {
                        let [$($operand),*, ..] = [first, second];
                        $function($($operand),*)
                    })*
                    _ => unreachable!("{self:?} does not take an `f64`"),
                }
            }
        }
    };
}

with_double_routines!(on_doubles);

macro_rules! declare {
    ($($name:ident)*) => {
        /// A function from one or two 32-bit lanes to another. Those that
        /// [`with_double_routines`](crate::with_double_routines) names also take `f64`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(missing_docs, reason = "each is named after the operation that it serves")]
        pub enum Routine { $($name),* }
    };
}

with_routines!(declare);

impl Routine {
    /// Whether it takes a second operand.
    pub const fn is_binary(self) -> bool {
        matches!(self, Routine::Atan2 | Routine::Pow | Routine::Ldexp | Routine::Remainder)
    }

    /// The result for one lane, and the bits of the second operand if there is one.
    #[inline]
    pub fn apply(self, lane: Literal, second: u64) -> Literal {
        match lane {
            Literal::F64(x) => Literal::F64(self.apply_to_doubles(x, f64::from_bits(second))),
            _ => Literal::from_bits(
                lane.scalar(),
                self.apply_to_bits(lane.bits() as u32, second as u32).into(),
            ),
        }
    }

    /// The result for the bits of a 32-bit lane.
    #[inline]
    pub fn apply_to_bits(self, first: u32, second: u32) -> u32 {
        let x = f32::from_bits(first);
        let y = f32::from_bits(second);
        let reducible = x.abs() <= math::ANGLE_LIMIT;
        let rare = match self {
            _ if !self.is_rare(first, second) => return self.usual(first, second),
            Routine::Sin if reducible => math::sin(x.into()) as f32,
            Routine::Cos if reducible => math::cos(x.into()) as f32,
            Routine::Sin => libm::sinf(x),
            Routine::Cos => libm::cosf(x),
            Routine::Tan => libm::tanf(x),
            Routine::Atan2 => libm::atan2f(x, y),
            Routine::Remainder => libm::fmodf(x, y),
            _ => libm::powf(x, y),
        };
        rare.to_bits()
    }

    /// The results for many lanes, unless one is a rare case. Inlined for one routine, it becomes
    /// vector code.
    #[inline(always)]
    pub fn apply_to_batch<const N: usize>(
        self,
        first: [u32; N],
        second: [u32; N],
    ) -> Option<[u32; N]> {
        let mut results = [0; N];
        let mut any_rare = false;
        for lane in 0..N {
            results[lane] = self.usual(first[lane], second[lane]);
            any_rare |= self.is_rare(first[lane], second[lane]);
        }
        (!any_rare).then_some(results)
    }

    #[inline(always)]
    fn usual(self, first: u32, second: u32) -> u32 {
        let x = f64::from(f32::from_bits(first));
        let y = f64::from(f32::from_bits(second));
        let wide = match self {
            Routine::Sin => return sine::sin(f32::from_bits(first)).to_bits(),
            Routine::Cos => return sine::cos(f32::from_bits(first)).to_bits(),
            Routine::Tan => math::sin(x) / math::cos(x),
            Routine::Asin => math::asin(x),
            Routine::Acos => math::acos(x),
            Routine::Atan2 => math::atan2(x, y),
            Routine::Sinh => math::sinh(x),
            Routine::Cosh => math::cosh(x),
            Routine::Tanh => math::tanh(x),
            Routine::Asinh => math::asinh(x),
            Routine::Acosh => math::acosh(x),
            Routine::Atanh => math::atanh(x),
            Routine::Exp => math::exp(x),
            Routine::Exp2 => math::exp2(x),
            Routine::Log => math::log(x),
            Routine::Log2 => math::log2(x),
            Routine::Pow => math::pow(x, y),
            Routine::Expm1 => math::expm1(x),
            Routine::Log1p => math::log1p(x),
            Routine::Log10 => math::log10(x),
            Routine::Cbrt => math::cbrt(x),
            Routine::Remainder => math::remainder(x, y),
            Routine::Fraction => math::fraction(x),
            Routine::Exponent => math::exponent(x),
            Routine::Ldexp => {
                x * f64::from_bits((((second as i32).clamp(-400, 400) + 1023) as u64) << 52)
            }
            Routine::ToHalf => return f16::from_f32_const(f32::from_bits(first)).to_bits().into(),
            Routine::FromHalf => return f16::from_bits(first as u16).to_f32_const().to_bits(),
            Routine::CountLeadingZeros => return first.leading_zeros(),
            Routine::CountTrailingZeros => return first.trailing_zeros(),
            Routine::CountOneBits => return first.count_ones(),
            Routine::ReverseBits => return first.reverse_bits(),
        };
        (wide as f32).to_bits()
    }

    /// Whether the operands lie outside what the branch-free form covers.
    #[inline(always)]
    fn is_rare(self, first: u32, second: u32) -> bool {
        let x = f32::from_bits(first);
        let y = f32::from_bits(second);
        match self {
            Routine::Sin | Routine::Cos => x.abs() > sine::LIMIT,
            Routine::Tan => x.abs() > math::ANGLE_LIMIT,
            Routine::Atan2 => x.is_infinite() & y.is_infinite(),
            Routine::Pow => x.is_sign_negative(),
            Routine::Remainder => (x.abs() >= y.abs() * math::QUOTIENT_LIMIT) | y.is_infinite(),
            _ => false,
        }
    }
}
