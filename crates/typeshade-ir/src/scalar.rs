//! The types of single lanes (Rule 4.1).

/// The type of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    /// True or false.
    Bool,
    /// A wrapping signed integer.
    I32,
    /// A wrapping unsigned integer.
    U32,
    /// A single-precision float.
    F32,
    /// A native double on the CPU, and a pair of `f32` on the GPU (Rule 4.4).
    F64,
    /// One or two bytes, which are only moved and converted (Rule 4.9).
    Narrow(Narrow),
}

/// A lane type of fewer than 32 bits (Rule 4.9).
///
/// No operator or builtin takes one. It is converted to its [`Narrow::wide`] type, which holds
/// every value of it, and the result is converted back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Narrow {
    /// An element of a `Uint8Array`.
    U8,
    /// An element of a `Uint8ClampedArray`: a conversion to it rounds and clamps.
    U8Clamped,
    /// An element of an `Int8Array`.
    I8,
    /// An element of a `Uint16Array`.
    U16,
    /// An element of an `Int16Array`.
    I16,
    /// A half-precision float.
    F16,
}

impl Narrow {
    /// Every narrow type.
    pub const ALL: [Narrow; 6] =
        [Narrow::U8, Narrow::U8Clamped, Narrow::I8, Narrow::U16, Narrow::I16, Narrow::F16];

    /// The type that it is computed with.
    pub fn wide(self) -> Scalar {
        if self == Narrow::F16 { Scalar::F32 } else { Scalar::I32 }
    }

    /// Its size in bytes.
    pub fn size(self) -> u32 {
        match self {
            Narrow::U8 | Narrow::U8Clamped | Narrow::I8 => 1,
            Narrow::U16 | Narrow::I16 | Narrow::F16 => 2,
        }
    }

    /// The bits that it takes at the low end of a word.
    pub fn mask(self) -> u32 {
        (1 << (8 * self.size())) - 1
    }

    /// The least and the greatest value of an integer.
    pub fn range(self) -> Option<(i32, i32)> {
        let mask = self.mask() as i32;
        match self {
            Narrow::U8 | Narrow::U8Clamped | Narrow::U16 => Some((0, mask)),
            Narrow::I8 | Narrow::I16 => Some((!(mask / 2), mask / 2)),
            Narrow::F16 => None,
        }
    }

    /// Its spelling in source.
    pub fn name(self) -> &'static str {
        match self {
            Narrow::U8 => "u8",
            Narrow::U8Clamped => "u8clamped",
            Narrow::I8 => "i8",
            Narrow::U16 => "u16",
            Narrow::I16 => "i16",
            Narrow::F16 => "f16",
        }
    }
}

impl Scalar {
    /// `f16`.
    pub const F16: Scalar = Scalar::Narrow(Narrow::F16);

    /// Its narrow type, if it is one.
    #[inline]
    pub fn narrow(self) -> Option<Narrow> {
        if let Scalar::Narrow(narrow) = self { Some(narrow) } else { None }
    }

    /// The type that it is computed with, which is itself unless it is narrow.
    #[inline]
    pub fn wide(self) -> Scalar {
        self.narrow().map_or(self, Narrow::wide)
    }

    /// Whether it is `i32` or `u32`.
    pub fn is_integer(self) -> bool {
        matches!(self, Scalar::I32 | Scalar::U32)
    }

    /// Whether it is `f16`, `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, Scalar::F16 | Scalar::F32 | Scalar::F64)
    }

    /// Its spelling in source.
    pub fn name(self) -> &'static str {
        match self {
            Scalar::Bool => "bool",
            Scalar::I32 => "i32",
            Scalar::U32 => "u32",
            Scalar::F32 => "f32",
            Scalar::F64 => "f64",
            Scalar::Narrow(narrow) => narrow.name(),
        }
    }
}
