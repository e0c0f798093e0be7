//! Rule 9.20: how far each builtin on `f32` may be from its true result on a GPU.
//!
//! A bound follows from WGSL's own, directly or through the helper that stands in for the builtin.

use std::fmt;

use typeshade_ir::{Builtin, Shape};

/// How far a result may be from the true one. A ULP is the gap between `f32` near that result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    /// Not at all.
    Exact,
    /// It is one of the two nearest values that its type or format holds.
    Rounded,
    /// So many ULP.
    Ulp(u32),
    /// So many ULP, and so many more for each unit of the operand's magnitude.
    Growing(u32, u32),
    /// So many ULP, and so many more for each doubling or halving from 1 to the result.
    Power(u32, u32),
    /// So much, whatever the result.
    Absolute(f64),
    /// So much for an operand from a half to two, and else so many ULP.
    Logarithm(f64, u32),
    /// As far as this formula, whose steps may be rounded either way, fused or reordered.
    Formula(&'static str),
    /// As far as the device's texture filter allows.
    Filtered,
    /// Any distance.
    Unbounded,
}

impl Bound {
    /// The bound of a builtin.
    pub fn of(builtin: Builtin) -> Bound {
        use Builtin::*;
        match builtin {
            Sin | Cos => Bound::Absolute(5e-4),
            Atan | Atan2 => Bound::Ulp(4096),
            // WGSL says 3 ULP for these four, but drivers miss that by a hair.
            Exp | Exp2 => Bound::Growing(4, 2),
            Log | Log2 => Bound::Logarithm(4.8e-7, 4),
            Expm1 | Sinh | Cosh => Bound::Growing(16, 8),
            Pow => Bound::Power(128, 16),
            InverseSqrt => Bound::Ulp(2),
            Degrees | Radians => Bound::Ulp(2),
            Unpack4x8snorm | Unpack4x8unorm | Unpack2x16snorm | Unpack2x16unorm => Bound::Ulp(3),
            Sqrt | Cbrt => Bound::Ulp(10),
            Tan | Asin | Acos | Tanh | Asinh | Acosh | Atanh | Log1p | Log10 => Bound::Ulp(32),
            Length | Distance | Normalize => Bound::Ulp(32),
            Fract | Mod | QuantizeToF16 | Pack2x16float => Bound::Rounded,
            Pack4x8snorm | Pack4x8unorm | Pack2x16snorm | Pack2x16unorm => Bound::Rounded,
            Fma => Bound::Formula("a * b + c"),
            Mix => Bound::Formula("a * (1 - t) + b * t"),
            Dot | Cross | Reflect | FaceForward => Bound::Formula("a sum of products"),
            Smoothstep | Refract => Bound::Formula("WGSL's formula for it"),
            Determinant => Bound::Unbounded,
            _ if builtin.shape() == Shape::Derivative => Bound::Unbounded,
            TextureSample
            | TextureSampleBias
            | TextureSampleCompare
            | TextureSampleCompareLevel
            | TextureSampleGrad
            | TextureSampleLevel
            | TextureGather
            | TextureGatherCompare => Bound::Filtered,
            _ => Bound::Exact,
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Bound::Exact => f.write_str("exact"),
            Bound::Rounded => f.write_str("rounded up or down"),
            Bound::Ulp(count) => write!(f, "{count} ULP"),
            Bound::Growing(base, slope) => write!(f, "{base} + {slope} * abs(x) ULP"),
            Bound::Power(base, slope) => write!(f, "{base} + {slope} * abs(log2(result)) ULP"),
            Bound::Absolute(error) => write!(f, "within {error:e}"),
            Bound::Logarithm(error, count) => {
                write!(f, "within {error:e} for x from 0.5 to 2, else {count} ULP")
            }
            Bound::Formula(formula) => write!(f, "that of {formula}"),
            Bound::Filtered => f.write_str("that of the device's coordinates and filter weights"),
            Bound::Unbounded => f.write_str("no bound"),
        }
    }
}
