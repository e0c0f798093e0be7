//! What is known of a number whose type nobody wrote (Rule 5.1).

use std::sync::Arc;

use typeshade_ir::{Name, Scalar, Type};

bitflags::bitflags! {
    /// What a number is made from. These spread from operands to results.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Traits: u32 {
        /// A float: declared, written with a point, or from a function such as `sin`.
        const FRACTION = 1;
        const DOUBLE = 1 << 1;
        /// A `number` that is kept as a float, but may well be whole.
        const LOOSE = 1 << 2;
        /// Whole or infinite, but past any integer type.
        const UNBOUNDED = 1 << 3;
        const QUOTIENT = 1 << 4;
        /// A counter, a length, or something else that is whole of itself.
        const COUNTED = 1 << 5;
        /// It may grow without bound, so it is only an integer where it is used as one.
        const GROWS = 1 << 6;
        /// A declared integer.
        const DECLARED = 1 << 7;
        const NEGATIVE = 1 << 8;
        const DIFFERENCE = 1 << 9;
        /// A `u32` below 2^31.
        const UNSIGNED = 1 << 10;
        /// A `u32` of any size.
        const TOP_BIT = 1 << 11;
        /// A written number that only `u32` holds.
        const LARGE = 1 << 12;
        /// The result of a bit operator itself, which needs all 32 bits.
        const BITS = 1 << 13;
        const FROM_BITS = 1 << 14;
        /// Bits that TypeScript reads as signed.
        const SIGNED_BITS = 1 << 15;
        /// Scrambled as in a hash: by a large odd factor, or by `^` with a shift.
        const MIXED = 1 << 16;
        /// A counter whose bound is unsigned. Its hashes are `u32`.
        const POSITION = 1 << 17;

        /// What keeps a number from being an integer, or may.
        const FLOATS = Self::FRACTION.bits() | Self::LOOSE.bits() | Self::UNBOUNDED.bits();
        const SIGNED = Self::NEGATIVE.bits() | Self::DIFFERENCE.bits();
    }

    /// What a number is used as. These spread from results to operands.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Uses: u16 {
        /// An index, or a declared integer. A quotient on the way to one truncates.
        const INTEGER = 1;
        /// An operand of a bit operator.
        const BITS = 1 << 1;
        /// Something that an integer suits best, as the operand of `%`.
        const WHOLE = 1 << 2;
        /// Something that must not round, as a comparison.
        const EXACT = 1 << 3;
        const U32 = 1 << 4;
        const FLOAT = 1 << 5;
        /// A float, but by way of a division or a rounding.
        const DIVIDED = 1 << 6;
        const F64 = 1 << 7;
        /// With `BITS`, more than a store in a typed array does.
        const HASH = 1 << 8;

        const ANY_INTEGER = Self::INTEGER.bits() | Self::BITS.bits() | Self::WHOLE.bits();
    }
}

impl Traits {
    /// Those of a value with a declared type.
    pub fn declared(lane: Scalar) -> Traits {
        let integer = Traits::DECLARED | Traits::COUNTED;
        match lane {
            Scalar::I32 => integer | Traits::NEGATIVE,
            Scalar::U32 => integer | Traits::UNSIGNED | Traits::TOP_BIT,
            Scalar::F64 => Traits::FRACTION | Traits::DOUBLE,
            _ => Traits::FRACTION,
        }
    }
}

impl Uses {
    /// Those of a position with a declared type.
    pub fn declared(lane: Scalar) -> Uses {
        match lane {
            Scalar::I32 => Uses::INTEGER | Uses::EXACT,
            Scalar::U32 => Uses::INTEGER | Uses::EXACT | Uses::U32,
            Scalar::F64 => Uses::FLOAT | Uses::F64,
            _ => Uses::FLOAT,
        }
    }
}

/// How such a number is kept once that is settled, as when it comes from another function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum NumberKind {
    /// An `f32`, until some use in the program asks for more.
    #[default]
    Undecided,
    Loose,
    Double,
    Whole,
    /// The index that a callback is given.
    Index,
    /// A length.
    Count,
    SignedBits,
    UnsignedBits,
    /// An element of an `Int32Array` or a `Uint32Array`. A store truncates and wraps, as in JavaScript.
    Word(Scalar),
    Declared(Scalar),
}

impl NumberKind {
    /// The kind of a `number` that is kept in a lane.
    pub fn kept_in(lane: Scalar) -> NumberKind {
        match lane {
            Scalar::I32 => NumberKind::SignedBits,
            Scalar::U32 => NumberKind::UnsignedBits,
            Scalar::F64 => NumberKind::Double,
            _ => NumberKind::Loose,
        }
    }

    pub fn lane(self) -> Scalar {
        match self {
            NumberKind::Undecided | NumberKind::Loose => Scalar::F32,
            NumberKind::Double => Scalar::F64,
            NumberKind::Whole | NumberKind::Index | NumberKind::SignedBits => Scalar::I32,
            NumberKind::Count | NumberKind::UnsignedBits => Scalar::U32,
            NumberKind::Word(lane) | NumberKind::Declared(lane) => lane,
        }
    }

    pub fn traits(self) -> Traits {
        let bits = Traits::COUNTED | Traits::BITS;
        match self {
            NumberKind::Undecided => Traits::empty(),
            NumberKind::Loose => Traits::LOOSE,
            NumberKind::Double => Traits::LOOSE | Traits::DOUBLE,
            NumberKind::Whole => Traits::COUNTED | Traits::NEGATIVE,
            NumberKind::Index => Traits::COUNTED,
            NumberKind::Count => Traits::COUNTED | Traits::UNSIGNED,
            NumberKind::SignedBits => bits | Traits::SIGNED_BITS,
            NumberKind::UnsignedBits => bits | Traits::UNSIGNED | Traits::TOP_BIT,
            NumberKind::Word(Scalar::I32) => bits | Traits::SIGNED_BITS | Traits::NEGATIVE,
            NumberKind::Word(_) => NumberKind::UnsignedBits.traits(),
            NumberKind::Declared(lane) => Traits::declared(lane),
        }
    }
}

/// What the callers of a function know of a result whose type nobody wrote (Rule 8.19).
#[derive(Clone, Copy, PartialEq)]
pub struct NumberResult {
    /// Its type where no call asks for another.
    pub lane: Scalar,
    pub traits: Traits,
    /// Whether it is a float when a `number` argument is.
    pub follows_arguments: bool,
}

/// What the scalars in a type mean, beyond their lane. It looks through arrays and optionals.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Leaf {
    #[default]
    Declared,
    /// A `number`, or one without a written type.
    Number,
    /// The elements of an `Int32Array` or a `Uint32Array`, which are read as whole values.
    Word,
    /// The position of one of these strings (Rule 4.10).
    Choice(Arc<[Name]>),
}

impl Leaf {
    /// That of a typed array with elements of a type.
    pub fn of_typed_array(lane: Scalar) -> Leaf {
        if matches!(lane, Scalar::I32 | Scalar::U32) { Leaf::Word } else { Leaf::Declared }
    }
}

/// The lane of the scalars that a [`Leaf`] speaks of.
pub fn leaf_lane(ty: &Type) -> Option<Scalar> {
    match ty {
        Type::Scalar(lane) => Some(*lane).filter(|lane| *lane != Scalar::Bool),
        _ => leaf_lane(ty.element().or(ty.payload())?),
    }
}

/// A number, or arrays of numbers, with another lane. Other types stay as they are.
pub fn with_lane(ty: &Type, lane: Scalar) -> Type {
    match ty {
        Type::Array(array) => Type::array(with_lane(&array.element, lane), array.length),
        Type::Scalar(_) => Type::Scalar(lane),
        _ => ty.clone(),
    }
}

/// Whether a type is a number or arrays of numbers, so that an unknown can stand for its lane.
pub fn is_numeric(ty: &Type) -> bool {
    match ty {
        Type::Array(array) => is_numeric(&array.element),
        _ => matches!(ty, Type::Scalar(lane) if *lane != Scalar::Bool),
    }
}
