//! The kinds of builtin that a gradient tells apart.

use typeshade_ir::{Builtin, Shape};

/// Whether the derivative is zero wherever there is one.
pub(super) fn is_flat(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(builtin, Ceil | Floor | Round | RoundHalfUp | Trunc | Sign | Step | ArrayLength)
}

/// Whether a float's bits are read or made.
pub(super) fn moves_bits(builtin: Builtin) -> bool {
    matches!(builtin.shape(), Shape::Bitcast | Shape::Pack(..) | Shape::Unpack(..))
}

/// Whether its result and its derivative are finite for finite operands, short of overflow.
pub(super) fn is_tame(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        Sin | Cos | Tanh | Atan | Abs | Dot | Cross | Mix | Fma | Reflect | Degrees | Radians
    ) || matches!(builtin, Determinant | OuterProduct | FaceForward | ArrayLength)
        || only_passes(builtin)
}

/// Whether each operand gets the seed, half of it or nothing.
pub(super) fn only_passes(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(builtin, Select | Min | Max | Clamp | Saturate | Fract | Transpose | Modf)
        || is_flat(builtin)
}
