//! Where a helper is needed, and where the operands' ranges show that the target's own will do.

use std::f64::consts::PI;

use typeshade_ir::*;

use super::kind::{Helper, Kind};
use super::powers::MILD_EXPONENT;
use crate::value_range::{Range, Ranges};

/// How text computes a builtin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// With the target's own.
    Native,
    /// With a call that takes the same operands.
    Helper(Helper),
    /// As `min(max(x, low), high)`. Targets leave `clamp` open if `low` is above `high`.
    MinOfMax,
}

/// Whether the squares of a vector's lanes neither overflow nor vanish.
fn squares_fit(lanes: Range) -> bool {
    let size = lanes.magnitude();
    size.greatest <= 1e18 && (size.whole || size.least >= 1e-12)
}

fn is_whole_power_of_two(divisor: Range) -> bool {
    divisor.is_power_of_two(0, 100)
}

impl Helper {
    fn at(ranges: &Ranges<'_>, kind: Kind, operands: &[ExprId]) -> Helper {
        Helper::new(kind, operands.iter().map(|operand| ranges.function[*operand].ty.clone()))
    }

    /// The helper for an operator, if it needs one.
    #[inline]
    pub fn for_operator(
        ranges: &Ranges<'_>,
        op: BinaryOp,
        operands: [ExprId; 2],
    ) -> Option<Helper> {
        let [dividend, divisor] = operands;
        if op == BinaryOp::Divide && matches!(ranges.function[dividend].ty, Type::Matrix(..)) {
            return Some(Helper::at(ranges, Kind::Divide, &operands));
        }
        if op != BinaryOp::Remainder || ranges.function[divisor].ty.scalar() != Some(Scalar::F32) {
            return None;
        }
        let is_simple = is_whole_power_of_two(ranges.of(divisor));
        Some(Helper::at(
            ranges,
            if is_simple { Kind::RemByPowerOfTwo } else { Kind::Rem },
            &operands,
        ))
    }
}

impl Spelling {
    /// How to spell a builtin whose operands hold no `f64`.
    pub fn of(ranges: &Ranges<'_>, builtin: Builtin, args: &[ExprId]) -> Spelling {
        use Builtin::*;
        let arg = |position: usize| ranges.of(args[position]);
        let size = |position: usize| arg(position).magnitude();
        #[rustfmt::skip]
        let kind = match builtin {
            Clamp if arg(1).greatest > arg(2).least => return Spelling::MinOfMax,
            Sin if size(0).greatest > PI => Kind::Sin,
            Cos if size(0).greatest > PI => Kind::Cos,
            Tan => Kind::Tan,
            Asin => Kind::Asin,
            Acos => Kind::Acos,
            Atan2 if !(size(0).is_within(1e-18, 1e18) && size(1).is_within(1e-18, 1e18)) => {
                Kind::Atan2
            }
            Expm1 => Kind::Expm1,
            Log1p => Kind::Log1p,
            Log2 => Kind::Log2,
            Log10 => Kind::Log10,
            Sinh if !size(0).is_within(1.0, 88.0) => Kind::Sinh,
            Cosh if size(0).greatest > 88.0 => Kind::Cosh,
            Tanh => Kind::Tanh,
            Asinh => Kind::Asinh,
            Acosh => Kind::Acosh,
            Atanh => Kind::Atanh,
            Pow if !is_mild_fraction(size(1)) => Kind::Pow,
            Pow if arg(1).least < 1.0 && arg(0).least < f32::MIN_POSITIVE.into() => Kind::PowAtZero,
            Cbrt => Kind::Cbrt,
            Frexp => Kind::Frexp,
            Modf => Kind::Modf,
            Inverse => Kind::Inverse,
            OuterProduct => Kind::OuterProduct,
            Ldexp if !arg(1).is_within(-126.0, 127.0) => Kind::Ldexp,
            Mod if is_whole_power_of_two(arg(1)) => Kind::ModByPowerOfTwo,
            Mod => Kind::Mod,
            RoundHalfUp => Kind::RoundHalfUp,
            Mix if size(0).greatest > (2.0 * size(1).least).min(1e30) => Kind::Mix,
            Smoothstep if arg(0).greatest >= arg(1).least => Kind::Smoothstep,
            Length if !squares_fit(arg(0)) => Kind::Length,
            Normalize if !squares_fit(arg(0)) => Kind::Normalize,
            Distance
                if !arg(0)
                    .binary(BinaryOp::Subtract, arg(1), Scalar::F32)
                    .is_some_and(squares_fit) =>
            {
                Kind::Distance
            }
            // Their operands are in the ranges where the target's own will do.
            Cosh | Sinh | Cos | Sin | Atan2 | Pow | Clamp | Smoothstep | Mix | Ldexp | Length
            | Distance | Normalize => return Spelling::Native,
            // WGSL's own always meets the bound.
            Atan | Degrees | Exp | Exp2 | InverseSqrt | Log | QuantizeToF16 | Radians | Saturate
            | Ceil | Floor | Fract | Round | Sqrt | Trunc | Abs | Sign | Step | Min | Max | Fma
            | Dpdx | DpdxCoarse | DpdxFine | Dpdy | DpdyCoarse | DpdyFine | Fwidth
            | FwidthCoarse | FwidthFine | CountLeadingZeros | CountOneBits | CountTrailingZeros
            | FirstLeadingBit | FirstTrailingBit | ReverseBits | ExtractBits | InsertBits | Dot
            | Cross | Reflect | FaceForward | Refract | Transpose | Determinant | All | Any
            | Select | Bitcast | Pack4x8snorm | Pack4x8unorm | Pack2x16float | Pack2x16snorm
            | Pack2x16unorm | Pack4xI8 | Pack4xI8Clamp | Pack4xU8 | Pack4xU8Clamp
            | Unpack4x8snorm | Unpack4x8unorm | Unpack2x16float | Unpack2x16snorm
            | Unpack2x16unorm | Unpack4xI8 | Unpack4xU8 | Dot4I8Packed | Dot4U8Packed
            | ArrayLength | AtomicLoad | AtomicStore | AtomicAdd | AtomicSub | AtomicMin
            | AtomicMax | AtomicAnd | AtomicOr | AtomicXor | AtomicExchange
            | AtomicCompareExchangeWeak | WorkgroupBarrier | StorageBarrier | TextureBarrier
            | WorkgroupUniformLoad | TextureSample | TextureSampleBias | TextureSampleCompare
            | TextureSampleCompareLevel | TextureSampleGrad | TextureSampleLevel | TextureGather
            | TextureGatherCompare | TextureLoad | TextureStore | TextureDimensions
            | TextureNumLayers | TextureNumLevels | TextureNumSamples => return Spelling::Native,
            by_subgroups!() => return Spelling::Native,
        };
        Spelling::Helper(Helper::at(ranges, kind, args))
    }
}

/// Whether an exponent is small and never whole, so that a negative base has no power anyway.
fn is_mild_fraction(size: Range) -> bool {
    size.greatest < MILD_EXPONENT.into() && size.least.ceil() > size.greatest
}
