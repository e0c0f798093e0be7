//! The one table of builtins (Rule 9.2). Their meaning is in [`crate::eval`].

use crate::{Bound, Effect, Scalar};

/// The lane types that a builtin takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// `f32`, and in source `f16`, which is computed with it.
    F32,
    /// `f32` and `f64`.
    Float,
    /// `i32` and `u32`.
    Integer,
    /// The floats and `i32`.
    Signed,
    /// All but `bool`.
    Numeric,
    /// `f32`, `i32` and `u32`.
    Word,
}

impl Domain {
    /// Whether it holds a lane type.
    pub fn contains(self, scalar: Scalar) -> bool {
        match self {
            Domain::F32 => scalar.wide() == Scalar::F32,
            Domain::Float => scalar.is_float(),
            Domain::Integer => scalar.is_integer(),
            Domain::Signed => scalar.is_float() || scalar == Scalar::I32,
            Domain::Numeric => scalar != Scalar::Bool,
            Domain::Word => scalar == Scalar::F32 || scalar.is_integer(),
        }
    }
}

/// The operands and result of a builtin that a subgroup computes together (Rule 9.21).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    /// A `T` gives a `T`.
    Values(Domain),
    /// A `T` of 32-bit lanes, and a `u32` that says whose is taken, give a `T`.
    Exchange,
    /// A `bool` gives a `bool`.
    Vote,
    /// A `bool` gives a `vec4u` with a bit for each invocation.
    Ballot,
    /// No operand gives a `bool`.
    Elect,
}

impl Collective {
    /// The most invocations that a subgroup can have.
    pub const GREATEST_SIZE: u32 = 128;

    /// The number of operands.
    pub fn arity(self) -> u8 {
        match self {
            Collective::Elect => 0,
            Collective::Exchange => 2,
            _ => 1,
        }
    }
}

/// The form of a builtin's operands and result. `T` is a scalar or vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// So many `T` give a `T`. The factor of `mix` may be a scalar instead.
    Lanewise(u8, Domain),
    /// A `T` of `f32` gives a `T`, from the neighbours in a 2x2 quad.
    Derivative,
    /// So many integer `T`, then a `u32` offset and count, give a `T`.
    BitField(u8),
    /// A `T` of `f32` and its `i32` counterpart give a `T`.
    Ldexp,
    /// So many `T` give one lane. `dot` needs vectors.
    Measure(u8, Domain),
    /// So many vectors of one type give another. `cross` needs three lanes.
    Geometric(u8, Domain),
    /// Two `f32` vectors and an `f32` give a vector.
    Refract,
    /// One matrix.
    Matrix,
    /// A column and a row of floats give a matrix.
    OuterProduct,
    /// A `T` of floats gives a struct of its two parts; see [`crate::Type::split_result`].
    Split,
    /// A vector of `bool` gives a `bool`.
    Mask,
    /// A `T` if false, a `T` if true, and a `bool` or a mask as wide. All three are evaluated.
    Select,
    /// A `T` of 32-bit lanes gives the expression's type, as wide.
    Bitcast,
    /// Such a vector gives a `u32`.
    Pack(u8, Scalar),
    /// A `u32` gives such a vector.
    Unpack(u8, Scalar),
    /// Two `u32` give such a lane.
    PackedDot(Scalar),
    /// A place of an unsized array gives a `u32`. That of a sized one gives an `i32`, once its
    /// indices have been checked.
    ArrayLength,
    /// A place of an atomic, then so many integers.
    Atomic(u8),
    /// No operand and no result.
    Barrier,
    /// A place in workgroup memory gives its value, between two barriers.
    UniformLoad,
    /// See [`crate::TextureType::signature`].
    Texture,
    /// It reaches the other invocations of a subgroup.
    Subgroup(Collective),
}

macro_rules! builtins {
    ($($variant:ident $name:literal $shape:expr, $accuracy:expr;)*) => {
        /// A builtin function: WGSL's, and those of `Math` and GLSL that WGSL lacks.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Builtin {
            $(#[doc = concat!("`", $name, "`.")] $variant,)*
        }

        impl Builtin {
            /// Every builtin.
            pub const ALL: &[Builtin] = &[$(Builtin::$variant),*];

            /// The builtin with a name.
            pub fn named(name: &str) -> Option<Builtin> {
                match name {
                    $($name => Some(Builtin::$variant),)*
                    _ => None,
                }
            }

            /// Its name in source, and in WGSL if WGSL has it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Builtin::$variant => $name,)*
                }
            }

            /// The form of its operands and result.
            #[inline]
            pub fn shape(self) -> Shape {
                use {Collective::*, Domain::*, Shape::*};
                match self {
                    $(Builtin::$variant => $shape,)*
                }
            }
        }

        impl Bound {
            /// How far a builtin on `f32` may be from its true result on a GPU (Rule 9.20).
            pub fn of(builtin: Builtin) -> Bound {
                use Bound::*;
                match builtin {
                    $(Builtin::$variant => $accuracy,)*
                }
            }
        }
    };
}

const SUM_OF_PRODUCTS: Bound = Bound::Formula("a sum of products");
const WGSL_FORMULA: Bound = Bound::Formula("WGSL's formula for it");

// The variant, name, shape and accuracy of each. WGSL promises 3 ULP for `exp`, `exp2`, `log` and
// `log2`, but drivers miss that by a hair.
builtins! {
    Acos "acos" Lanewise(1, Float), Ulp(32);
    Acosh "acosh" Lanewise(1, Float), Ulp(32);
    Asin "asin" Lanewise(1, Float), Ulp(32);
    Asinh "asinh" Lanewise(1, Float), Ulp(32);
    Atan "atan" Lanewise(1, Float), Ulp(4096);
    Atanh "atanh" Lanewise(1, Float), Ulp(32);
    Cbrt "cbrt" Lanewise(1, Float), Ulp(10);
    Cosh "cosh" Lanewise(1, Float), Growing(16, 8);
    Degrees "degrees" Lanewise(1, F32), Ulp(2);
    Exp "exp" Lanewise(1, Float), Growing(4, 2);
    Exp2 "exp2" Lanewise(1, Float), Growing(4, 2);
    Expm1 "expm1" Lanewise(1, Float), Growing(16, 8);
    InverseSqrt "inverseSqrt" Lanewise(1, F32), Ulp(2);
    Log "log" Lanewise(1, Float), Logarithm(4.8e-7, 4);
    Log10 "log10" Lanewise(1, Float), Ulp(32);
    Log1p "log1p" Lanewise(1, Float), Ulp(32);
    Log2 "log2" Lanewise(1, Float), Logarithm(4.8e-7, 4);
    QuantizeToF16 "quantizeToF16" Lanewise(1, F32), Rounded;
    Radians "radians" Lanewise(1, F32), Ulp(2);
    Saturate "saturate" Lanewise(1, F32), Exact;
    Sinh "sinh" Lanewise(1, Float), Growing(16, 8);
    Tan "tan" Lanewise(1, Float), Ulp(32);
    Tanh "tanh" Lanewise(1, Float), Ulp(32);
    Ceil "ceil" Lanewise(1, Float), Exact;
    Cos "cos" Lanewise(1, Float), Absolute(5e-4);
    Floor "floor" Lanewise(1, Float), Exact;
    Fract "fract" Lanewise(1, Float), Rounded;
    Round "round" Lanewise(1, Float), Exact;
    RoundHalfUp "Math.round" Lanewise(1, Float), Exact;
    Sin "sin" Lanewise(1, Float), Absolute(5e-4);
    Sqrt "sqrt" Lanewise(1, Float), Ulp(10);
    Trunc "trunc" Lanewise(1, Float), Exact;
    Abs "abs" Lanewise(1, Numeric), Exact;
    Sign "sign" Lanewise(1, Signed), Exact;
    Atan2 "atan2" Lanewise(2, Float), Ulp(4096);
    Pow "pow" Lanewise(2, Float), Power(128, 16);
    Step "step" Lanewise(2, F32), Exact;
    Min "min" Lanewise(2, Numeric), Exact;
    Max "max" Lanewise(2, Numeric), Exact;
    Clamp "clamp" Lanewise(3, Numeric), Exact;
    Fma "fma" Lanewise(3, F32), Formula("a * b + c");
    Smoothstep "smoothstep" Lanewise(3, F32), WGSL_FORMULA;
    Mix "mix" Lanewise(3, Float), Formula("a * (1 - t) + b * t");
    Mod "mod" Lanewise(2, Float), Rounded;
    Dpdx "dpdx" Derivative, Unbounded;
    DpdxCoarse "dpdxCoarse" Derivative, Unbounded;
    DpdxFine "dpdxFine" Derivative, Unbounded;
    Dpdy "dpdy" Derivative, Unbounded;
    DpdyCoarse "dpdyCoarse" Derivative, Unbounded;
    DpdyFine "dpdyFine" Derivative, Unbounded;
    Fwidth "fwidth" Derivative, Unbounded;
    FwidthCoarse "fwidthCoarse" Derivative, Unbounded;
    FwidthFine "fwidthFine" Derivative, Unbounded;
    CountLeadingZeros "countLeadingZeros" Lanewise(1, Integer), Exact;
    CountOneBits "countOneBits" Lanewise(1, Integer), Exact;
    CountTrailingZeros "countTrailingZeros" Lanewise(1, Integer), Exact;
    FirstLeadingBit "firstLeadingBit" Lanewise(1, Integer), Exact;
    FirstTrailingBit "firstTrailingBit" Lanewise(1, Integer), Exact;
    ReverseBits "reverseBits" Lanewise(1, Integer), Exact;
    ExtractBits "extractBits" BitField(1), Exact;
    InsertBits "insertBits" BitField(2), Exact;
    Ldexp "ldexp" Ldexp, Exact;
    Length "length" Measure(1, Float), Ulp(32);
    Distance "distance" Measure(2, Float), Ulp(32);
    Dot "dot" Measure(2, Numeric), SUM_OF_PRODUCTS;
    Normalize "normalize" Geometric(1, Float), Ulp(32);
    Cross "cross" Geometric(2, F32), SUM_OF_PRODUCTS;
    Reflect "reflect" Geometric(2, F32), SUM_OF_PRODUCTS;
    FaceForward "faceForward" Geometric(3, F32), SUM_OF_PRODUCTS;
    Refract "refract" Refract, WGSL_FORMULA;
    Transpose "transpose" Matrix, Exact;
    Determinant "determinant" Matrix, Unbounded;
    Inverse "inverse" Matrix, Unbounded;
    OuterProduct "outerProduct" OuterProduct, Rounded;
    Frexp "frexp" Split, Exact;
    Modf "modf" Split, Exact;
    All "all" Mask, Exact;
    Any "any" Mask, Exact;
    Select "select" Select, Exact;
    Bitcast "bitcast" Bitcast, Exact;
    Pack4x8snorm "pack4x8snorm" Pack(4, Scalar::F32), Rounded;
    Pack4x8unorm "pack4x8unorm" Pack(4, Scalar::F32), Rounded;
    Pack2x16float "pack2x16float" Pack(2, Scalar::F32), Rounded;
    Pack2x16snorm "pack2x16snorm" Pack(2, Scalar::F32), Rounded;
    Pack2x16unorm "pack2x16unorm" Pack(2, Scalar::F32), Rounded;
    Pack4xI8 "pack4xI8" Pack(4, Scalar::I32), Exact;
    Pack4xI8Clamp "pack4xI8Clamp" Pack(4, Scalar::I32), Exact;
    Pack4xU8 "pack4xU8" Pack(4, Scalar::U32), Exact;
    Pack4xU8Clamp "pack4xU8Clamp" Pack(4, Scalar::U32), Exact;
    Unpack4x8snorm "unpack4x8snorm" Unpack(4, Scalar::F32), Ulp(3);
    Unpack4x8unorm "unpack4x8unorm" Unpack(4, Scalar::F32), Ulp(3);
    Unpack2x16float "unpack2x16float" Unpack(2, Scalar::F32), Exact;
    Unpack2x16snorm "unpack2x16snorm" Unpack(2, Scalar::F32), Ulp(3);
    Unpack2x16unorm "unpack2x16unorm" Unpack(2, Scalar::F32), Ulp(3);
    Unpack4xI8 "unpack4xI8" Unpack(4, Scalar::I32), Exact;
    Unpack4xU8 "unpack4xU8" Unpack(4, Scalar::U32), Exact;
    Dot4I8Packed "dot4I8Packed" PackedDot(Scalar::I32), Exact;
    Dot4U8Packed "dot4U8Packed" PackedDot(Scalar::U32), Exact;
    ArrayLength "arrayLength" ArrayLength, Exact;
    AtomicLoad "atomicLoad" Atomic(0), Exact;
    AtomicStore "atomicStore" Atomic(1), Exact;
    AtomicAdd "atomicAdd" Atomic(1), Exact;
    AtomicSub "atomicSub" Atomic(1), Exact;
    AtomicMin "atomicMin" Atomic(1), Exact;
    AtomicMax "atomicMax" Atomic(1), Exact;
    AtomicAnd "atomicAnd" Atomic(1), Exact;
    AtomicOr "atomicOr" Atomic(1), Exact;
    AtomicXor "atomicXor" Atomic(1), Exact;
    AtomicExchange "atomicExchange" Atomic(1), Exact;
    AtomicCompareExchangeWeak "atomicCompareExchangeWeak" Atomic(2), Exact;
    WorkgroupBarrier "workgroupBarrier" Barrier, Exact;
    StorageBarrier "storageBarrier" Barrier, Exact;
    TextureBarrier "textureBarrier" Barrier, Exact;
    WorkgroupUniformLoad "workgroupUniformLoad" UniformLoad, Exact;
    TextureSample "textureSample" Texture, Filtered;
    TextureSampleBias "textureSampleBias" Texture, Filtered;
    TextureSampleCompare "textureSampleCompare" Texture, Filtered;
    TextureSampleCompareLevel "textureSampleCompareLevel" Texture, Filtered;
    TextureSampleGrad "textureSampleGrad" Texture, Filtered;
    TextureSampleLevel "textureSampleLevel" Texture, Filtered;
    TextureGather "textureGather" Texture, Filtered;
    TextureGatherCompare "textureGatherCompare" Texture, Filtered;
    TextureLoad "textureLoad" Texture, Exact;
    TextureStore "textureStore" Texture, Exact;
    TextureDimensions "textureDimensions" Texture, Exact;
    TextureNumLayers "textureNumLayers" Texture, Exact;
    TextureNumLevels "textureNumLevels" Texture, Exact;
    TextureNumSamples "textureNumSamples" Texture, Exact;
    SubgroupAdd "subgroupAdd" Subgroup(Values(Word)), Exact;
    SubgroupExclusiveAdd "subgroupExclusiveAdd" Subgroup(Values(Word)), Exact;
    SubgroupInclusiveAdd "subgroupInclusiveAdd" Subgroup(Values(Word)), Exact;
    SubgroupMul "subgroupMul" Subgroup(Values(Word)), Exact;
    SubgroupExclusiveMul "subgroupExclusiveMul" Subgroup(Values(Word)), Exact;
    SubgroupInclusiveMul "subgroupInclusiveMul" Subgroup(Values(Word)), Exact;
    SubgroupMin "subgroupMin" Subgroup(Values(Word)), Exact;
    SubgroupMax "subgroupMax" Subgroup(Values(Word)), Exact;
    SubgroupBroadcastFirst "subgroupBroadcastFirst" Subgroup(Values(Word)), Exact;
    SubgroupAnd "subgroupAnd" Subgroup(Values(Integer)), Exact;
    SubgroupOr "subgroupOr" Subgroup(Values(Integer)), Exact;
    SubgroupXor "subgroupXor" Subgroup(Values(Integer)), Exact;
    SubgroupBroadcast "subgroupBroadcast" Subgroup(Exchange), Exact;
    SubgroupShuffle "subgroupShuffle" Subgroup(Exchange), Exact;
    SubgroupShuffleDown "subgroupShuffleDown" Subgroup(Exchange), Exact;
    SubgroupShuffleUp "subgroupShuffleUp" Subgroup(Exchange), Exact;
    SubgroupShuffleXor "subgroupShuffleXor" Subgroup(Exchange), Exact;
    SubgroupAll "subgroupAll" Subgroup(Vote), Exact;
    SubgroupAny "subgroupAny" Subgroup(Vote), Exact;
    SubgroupBallot "subgroupBallot" Subgroup(Ballot), Exact;
    SubgroupElect "subgroupElect" Subgroup(Elect), Exact;
}

impl Builtin {
    /// The builtins that a name alone calls, which is all but `Math.round`.
    pub fn predeclared() -> impl Iterator<Item = Builtin> + Clone {
        Builtin::ALL.iter().copied().filter(|builtin| *builtin != Builtin::RoundHalfUp)
    }

    /// What it does besides giving a result.
    #[inline]
    pub fn effect(self) -> Effect {
        use Builtin::*;
        match (self, self.shape()) {
            (TextureSample | TextureSampleBias | TextureSampleCompare, _)
            | (_, Shape::Derivative) => Effect::DERIVATIVES,
            (TextureStore, _) => Effect::STORES_TEXEL,
            (_, Shape::Atomic(_)) => Effect::ATOMICS,
            (_, Shape::Barrier | Shape::UniformLoad) => Effect::BARRIER,
            (_, Shape::Subgroup(_)) => Effect::SUBGROUP,
            _ => Effect::empty(),
        }
    }

    /// The number in each lane of a subgroup builtin's result when the subgroup is one invocation,
    /// if that does not depend on its operand (Rule 9.21).
    pub fn number_when_alone(self) -> Option<f64> {
        match self {
            Builtin::SubgroupExclusiveAdd => Some(0.0),
            Builtin::SubgroupExclusiveMul | Builtin::SubgroupElect => Some(1.0),
            _ => None,
        }
    }

    /// Whether its result depends on nothing but its operands' values, so that it can be folded.
    pub fn is_pure(self) -> bool {
        self.effect().is_empty() && !matches!(self.shape(), Shape::Texture | Shape::ArrayLength)
    }

    /// Whether it works on four 8-bit integers packed into a word.
    pub fn packs_integers(self) -> bool {
        use Shape::{Pack, PackedDot, Unpack};
        matches!(self.shape(), Pack(_, lane) | Unpack(_, lane) | PackedDot(lane) if lane.is_integer())
    }

    /// Whether its first operand is a place, which WGSL takes by pointer.
    pub fn takes_place(self) -> bool {
        matches!(self.shape(), Shape::ArrayLength | Shape::Atomic(_) | Shape::UniformLoad)
    }

    /// Whether it needs write access to its first operand. Every atomic does, as in WGSL.
    #[inline]
    pub fn writes_first_operand(self) -> bool {
        self.effect().intersects(Effect::ATOMICS | Effect::STORES_TEXEL)
    }
}
