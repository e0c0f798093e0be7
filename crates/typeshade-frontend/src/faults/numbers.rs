//! Numbers that do not suit their position, and constants that have no value (Rules 5.1 to 5.5 and 7.4).

use typeshade_ir::{Scalar, Type};

use super::table::faults;

faults! {
    /// A fault in a written number or a constant.
    NumberFault {
        ForBool => TypeMismatch, "expected `bool`, found a number", "write `true` or `false`, or compare it";
        FloatForInteger { wanted: Scalar, value: f64 } => TypeMismatch,
            "expected `{}`, found the float {value:?}" (wanted.name()),
            "write a whole number without a point, or round it with `Math.floor(...)`";
        BeyondF16 { value: f64 } => TypeMismatch, "{value} is too large for `f16`", "stay within ±65504, or use `f32`";
        BeyondF32 { value: f64 } => TypeMismatch, "{value:e} is too large for `f32`", "stay within ±3.4e38";
        BeyondI32 { value: f64 } => TypeMismatch, "{value} does not fit in `i32`", "its range is -2147483648 to 2147483647";
        BeyondU32 { value: f64 } => TypeMismatch, "{value} does not fit in `u32`", "its range is 0 to 4294967295";
        CastOutOfRange { to: Type } => TypeMismatch, "the constant does not fit in `{to}`", "`clamp` it first";

        Overflows => TypeMismatch, "the constant has no finite value", "keep the operands within range";
        NotFinite => TypeMismatch,
            "the constant has no finite value",
            "keep its operands within the operation's domain, and its result within ±3.4e38";
        ZeroDivisor => TypeMismatch, "the divisor is zero", "divide by a value that is not zero, or write `Infinity` or `NaN`";
        ShiftCount => TypeMismatch, "the shift count is outside 0 to 31", "shift by less than the 32 bits of the value";
        BitFieldTooWide => BuiltinArgument, "the bit field reaches past bit 31", "keep the offset plus the count at most 32";
        ReversedBounds => TypeMismatch, "the lower bound is above the upper one", "give the lower one first";
        EqualEdges => TypeMismatch, "the two edges are equal", "give the lower one first";
        NoSuchElement { ty: Type, position: f64, last: f64 } => IndexOutOfRange,
            "`{ty}` has no element {position}", "use a whole number from 0 to {last}";
        NegativeTextureIndex => TextureArgument, "expected a whole number that is not negative", "count from 0";
        VaryingChannel => TextureArgument,
            "the channel must be a constant", "write 0, 1, 2 or 3 for red, green, blue or alpha";
        BeyondSubgroup => BuiltinArgument,
            "no subgroup has more than 128 invocations", "use a whole number from 0 to 127";
        VaryingBroadcast => BuiltinArgument,
            "`subgroupBroadcast` needs a constant invocation", "call `subgroupShuffle` for a computed one";
        VaryingOffset => TextureArgument,
            "the offset must be a constant",
            "write it in the call or in a top-level `const`; or divide it by the texture's size, and add that to the coordinates";
        DistantOffset => TextureArgument,
            "each lane of an offset must be from -8 to 7",
            "divide it by the texture's size, and add that to the coordinates";

        FractionBesideInteger { integer: Scalar, value: f64 } => TypeMismatch,
            "the float {value:?} meets a value of type `{}`" (integer.name()), "make the integer a float, with `f32(...)`";
        FractionAsInteger => TypeMismatch,
            "this may be a fraction, but it is used as an integer", "round it with `Math.floor(...)`";
        BeyondSettledList => TypeMismatch,
            "this is stored among the results of bit operators, which are kept as 32-bit integers, and it may not be one",
            "declare the list as `f32[]` to keep it; `| 0` or `>>> 0` makes it such an integer";
        QuotientUsedBothWays => TypeMismatch,
            "the quotient is used as an integer, which truncates it, and also as a fraction",
            "write `Math.floor(...)` around the uses that want it whole, or around the quotient if all do";
        QuotientUnderCast => TruncatedQuotient,
            "the quotient truncates, since it stands under a cast; TypeScript would keep the fraction",
            "for the fraction, write `f32(a) / b`; to truncate without this warning, write `Math.trunc(a / b)`";
    }
}
