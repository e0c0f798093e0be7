//! The builtins by where their meaning is written, as patterns over `Builtin`'s variants.
//!
//! They take the place of catch-all arms, so a builtin without a meaning does not compile.

/// Those that [`super::lanewise`] defines.
#[rustfmt::skip]
macro_rules! by_lanes {
    () => {
        Acos | Acosh | Asin | Asinh | Atan | Atanh | Cbrt | Cosh | Degrees | Exp | Exp2 | Expm1
        | InverseSqrt | Log | Log10 | Log1p | Log2 | QuantizeToF16 | Radians | Saturate | Sinh
        | Tan | Tanh | Ceil | Cos | Floor | Fract | Round | RoundHalfUp | Sin | Sqrt | Trunc | Abs
        | Sign | Atan2 | Pow | Step | Min | Max | Clamp | Fma | Smoothstep | Mix | Mod
        | CountLeadingZeros | CountOneBits | CountTrailingZeros | FirstLeadingBit
        | FirstTrailingBit | ReverseBits | Ldexp | Select
    };
}

/// Those that [`super::apply_builtin`] defines on whole operands.
#[rustfmt::skip]
macro_rules! by_operands {
    () => {
        ExtractBits | InsertBits | Length | Distance | Dot | Normalize | Cross | Reflect
        | FaceForward | Refract | Transpose | Determinant | All | Any | Bitcast | Pack4x8snorm
        | Pack4x8unorm | Pack2x16float | Pack2x16snorm | Pack2x16unorm | Pack4xI8 | Pack4xI8Clamp
        | Pack4xU8 | Pack4xU8Clamp | Unpack4x8snorm | Unpack4x8unorm | Unpack2x16float
        | Unpack2x16snorm | Unpack2x16unorm | Unpack4xI8 | Unpack4xU8 | Dot4I8Packed
        | Dot4U8Packed | Inverse | OuterProduct | Frexp | Modf
    };
}

/// Those that reach memory, textures or other invocations, which each tier does in its own way.
#[rustfmt::skip]
macro_rules! by_tiers {
    () => {
        Dpdx | DpdxCoarse | DpdxFine | Dpdy | DpdyCoarse | DpdyFine | Fwidth | FwidthCoarse
        | FwidthFine | ArrayLength | AtomicLoad | AtomicStore | AtomicAdd | AtomicSub | AtomicMin
        | AtomicMax | AtomicAnd | AtomicOr | AtomicXor | AtomicExchange
        | AtomicCompareExchangeWeak | WorkgroupBarrier | StorageBarrier | TextureBarrier
        | WorkgroupUniformLoad | TextureSample | TextureSampleBias | TextureSampleCompare
        | TextureSampleCompareLevel | TextureSampleGrad | TextureSampleLevel | TextureGather
        | TextureGatherCompare | TextureLoad | TextureStore | TextureDimensions | TextureNumLayers
        | TextureNumLevels | TextureNumSamples
    };
}

/// The subgroup builtins, as a pattern where `Builtin`'s variants are in scope.
#[macro_export]
macro_rules! by_subgroups {
    () => {
        SubgroupAdd
            | SubgroupExclusiveAdd
            | SubgroupInclusiveAdd
            | SubgroupMul
            | SubgroupExclusiveMul
            | SubgroupInclusiveMul
            | SubgroupMin
            | SubgroupMax
            | SubgroupBroadcastFirst
            | SubgroupAnd
            | SubgroupOr
            | SubgroupXor
            | SubgroupBroadcast
            | SubgroupShuffle
            | SubgroupShuffleDown
            | SubgroupShuffleUp
            | SubgroupShuffleXor
            | SubgroupAll
            | SubgroupAny
            | SubgroupBallot
            | SubgroupElect
    };
}

pub(super) use {by_lanes, by_operands, by_tiers};
