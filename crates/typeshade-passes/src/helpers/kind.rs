//! The table of helpers, and their names.

use typeshade_ir::*;

/// Hands each helper's kind, name, parameters and body to another macro.
macro_rules! helper_table {
    ($then:ident) => {
        $then! {
            Turns "_turns" ("x": F32, "doublings": U32) angles::turns,
            HalfTurn "_half_turn" ("x": F32) angles::half_turn,
            Sin "_sin" ("x": F32) angles::sin,
            Cos "_cos" ("x": F32) angles::cos,
            Tan "_tan" ("x": F32) angles::tan,
            Arc "_arc" ("x": F32) angles::arc,
            Asin "_asin" ("x": F32) angles::asin,
            Acos "_acos" ("x": F32) angles::acos,
            Atan2 "_atan2" ("y": F32, "x": F32) angles::atan2,
            Expm1 "_expm1" ("x": F32) exponentials::expm1,
            Log1p "_log1p" ("x": F32) exponentials::log1p,
            Log2 "_log2" ("x": F32) exponentials::log2,
            Log10 "_log10" ("x": F32) exponentials::log10,
            Sinh "_sinh" ("x": F32) exponentials::sinh,
            Cosh "_cosh" ("x": F32) exponentials::cosh,
            Tanh "_tanh" ("x": F32) exponentials::tanh,
            Asinh "_asinh" ("x": F32) exponentials::asinh,
            Acosh "_acosh" ("x": F32) exponentials::acosh,
            Atanh "_atanh" ("x": F32) exponentials::atanh,
            PowAtZero "_pow_or_zero" ("x": F32, "y": F32) powers::pow_or_zero,
            Pow "_pow" ("x": F32, "y": F32) powers::pow,
            Cbrt "_cbrt" ("x": F32) powers::cbrt,
            Ldexp "_ldexp" ("x": F32, "exponent": I32) powers::ldexp,
            Rem "_rem" ("x": F32, "y": F32) remainders::rem,
            RemByPowerOfTwo "_rem_pow2" ("x": F32, "y": F32) remainders::rem_by_power_of_two,
            Mod "_mod" ("x": F32, "y": F32) remainders::floored,
            ModByPowerOfTwo "_mod_pow2" ("x": F32, "y": F32) remainders::floored_by_power_of_two,
            RoundHalfUp "_round_half_up" ("x": F32) formulas::round_half_up,
            Mix "_mix" ("a": F32, "b": F32, "t": F32) formulas::mix,
            Smoothstep "_smoothstep" ("edge0": F32, "edge1": F32, "x": F32) formulas::smoothstep,
            Unit "_unit" ("v": F32) formulas::unit,
            Length "_length" ("v": F32) formulas::length,
            Distance "_distance" ("a": F32, "b": F32) formulas::distance,
            Normalize "_normalize" ("v": F32) formulas::normalize,
        }
    };
}

pub(super) use helper_table;

macro_rules! kinds {
    ($($kind:ident $name:literal ($($param:literal: $scalar:ident),*) $body:path,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Kind { $($kind),* }

        impl Kind {
            const NAMES: &[&str] = &[$($name),*];

            pub fn params(self) -> &'static [(&'static str, Scalar)] {
                match self {
                    $(Kind::$kind => &[$(($param, Scalar::$scalar)),*],)*
                }
            }
        }
    };
}

helper_table!(kinds);

impl Kind {
    fn name(self) -> &'static str {
        Kind::NAMES[self as usize]
    }

    /// Whether its body is for whole vectors. The others are applied lane by lane.
    pub fn takes_vectors(self) -> bool {
        use Kind::*;
        matches!(self, Mix | Unit | Length | Distance | Normalize)
    }
}

/// A helper at the widths of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Helper {
    pub(super) kind: Kind,
    /// The lanes of each operand, then zeros.
    pub(super) widths: [u8; 3],
}

/// The end of a helper's name for an operand of each width.
const SUFFIXES: [&str; 5] = ["", "_f32", "_vec2", "_vec3", "_vec4"];

impl Helper {
    pub(super) fn new(kind: Kind, operands: impl Iterator<Item = Type>) -> Helper {
        let mut widths = [0; 3];
        for (width, ty) in widths.iter_mut().zip(operands) {
            *width = ty.lanes().map_or(1, |(lanes, _)| lanes);
        }
        Helper { kind, widths }
    }

    pub(super) fn width(self) -> u8 {
        self.widths.into_iter().max().unwrap_or(1)
    }

    /// The pieces of its name, such as `_mix`, `_vec3` and `_f32`.
    pub fn name(self) -> [&'static str; 3] {
        let first = self.widths[0];
        let other = self.widths.into_iter().find(|width| *width != first).unwrap_or(0);
        let shown = if self.width() == 1 { [0, 0] } else { [first, other] };
        [self.kind.name(), SUFFIXES[usize::from(shown[0])], SUFFIXES[usize::from(shown[1])]]
    }

    /// Whether some helper could have this name.
    pub fn is_name(name: &str) -> bool {
        let shorten = |name| {
            let shorter = SUFFIXES[1..].iter().find_map(|end| str::strip_suffix(name, end));
            shorter.unwrap_or(name)
        };
        name.starts_with('_') && Kind::NAMES.contains(&shorten(shorten(name)))
    }
}
