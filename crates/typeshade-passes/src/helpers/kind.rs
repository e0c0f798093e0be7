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
            Fraction "_fraction" ("x": F32) powers::fraction,
            Exponent "_exponent" ("x": F32) powers::exponent,
            Frexp "_frexp" ("x": F32) meanings::frexp,
            Modf "_modf" ("x": F32) meanings::modf,
            Inverse "_inverse" ("m": F32) meanings::inverse,
            OuterProduct "_outer_product" ("column": F32, "row": F32) meanings::outer_product,
            Divide "_divide" ("m": F32, "divisor": F32) formulas::divide,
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

    /// Whether its body is for whole vectors or matrices. The others are applied lane by lane.
    pub fn takes_vectors(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Mix | Unit
                | Length
                | Distance
                | Normalize
                | Frexp
                | Modf
                | Inverse
                | OuterProduct
                | Divide
        )
    }
}

/// The size of an operand. A scalar or a vector is one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Form {
    columns: u8,
    pub rows: u8,
}

/// The end of a helper's name for an operand of each form.
const SUFFIXES: [[&str; 4]; 4] = [
    ["_f32", "_vec2", "_vec3", "_vec4"],
    ["", "_mat2", "_mat2x3", "_mat2x4"],
    ["", "_mat3x2", "_mat3", "_mat3x4"],
    ["", "_mat4x2", "_mat4x3", "_mat4"],
];

impl Form {
    fn of(ty: &Type) -> Form {
        match *ty {
            Type::Matrix(columns, rows, _) => Form { columns, rows },
            _ => Form { columns: 1, rows: ty.lanes().map_or(1, |(lanes, _)| lanes) },
        }
    }

    pub fn with_lanes_of(self, scalar: Scalar) -> Type {
        match self.columns {
            1 => Type::with_lanes(self.rows, scalar),
            columns => Type::Matrix(columns, self.rows, scalar),
        }
    }

    fn suffix(self) -> &'static str {
        SUFFIXES[usize::from(self.columns) - 1][usize::from(self.rows) - 1]
    }
}

/// A helper at the sizes of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Helper {
    pub(super) kind: Kind,
    forms: [Option<Form>; 3],
}

impl Helper {
    pub(super) fn new(kind: Kind, mut operands: impl Iterator<Item = Type>) -> Helper {
        Helper { kind, forms: std::array::from_fn(|_| operands.next().map(|ty| Form::of(&ty))) }
    }

    pub(super) fn forms(self) -> impl Iterator<Item = Form> {
        self.forms.into_iter().flatten()
    }

    pub(super) fn width(self) -> u8 {
        self.forms().map(|form| form.rows).max().unwrap_or(1)
    }

    /// The pieces of its name, such as `_mix`, `_vec3` and `_f32`.
    pub fn name(self) -> [&'static str; 3] {
        let first = self.forms[0].filter(|_| self.width() > 1);
        let other = first.and_then(|first| self.forms().find(|form| *form != first));
        [self.kind.name(), first.map_or("", Form::suffix), other.map_or("", Form::suffix)]
    }

    /// Whether some helper could have this name.
    pub fn is_name(name: &str) -> bool {
        let shorten = |name| {
            let mut ends = SUFFIXES.as_flattened().iter().filter(|end| !end.is_empty());
            ends.find_map(|end| str::strip_suffix(name, end)).unwrap_or(name)
        };
        name.starts_with('_') && Kind::NAMES.contains(&shorten(shorten(name)))
    }
}
