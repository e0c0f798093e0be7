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
}

impl Scalar {
    /// Whether it is `i32` or `u32`.
    pub fn is_integer(self) -> bool {
        matches!(self, Scalar::I32 | Scalar::U32)
    }

    /// Whether it is `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, Scalar::F32 | Scalar::F64)
    }

    /// Its spelling in source.
    pub fn name(self) -> &'static str {
        match self {
            Scalar::Bool => "bool",
            Scalar::I32 => "i32",
            Scalar::U32 => "u32",
            Scalar::F32 => "f32",
            Scalar::F64 => "f64",
        }
    }
}
