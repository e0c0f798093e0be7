//! Rule 9.20: how far each builtin on `f32` may be from its true result on a GPU.
//!
//! A bound follows from WGSL's own, directly or through the helper that stands in for the builtin.

use std::fmt;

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
