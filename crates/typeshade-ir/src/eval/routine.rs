//! Operations that are too long for one instruction.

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
}
