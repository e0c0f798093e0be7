//! The names that every file sees (Rules 2.1 and 4.1).

use std::f64::consts;

use typeshade_ir::{Builtin, Dimension, Name, Narrow, Scalar, TextureClass, TextureType, Type};

use crate::faults::{NameFault, Suggestion};

/// Some predeclared type names, to suggest.
pub const TYPE_NAMES: [&str; 24] = [
    "f32",
    "f64",
    "i32",
    "u32",
    "bool",
    "vec2",
    "vec3",
    "vec4",
    "vec2i",
    "vec3i",
    "vec4i",
    "vec2u",
    "vec3u",
    "vec4u",
    "mat2",
    "mat3",
    "mat4",
    "array",
    "atomic",
    "uniform",
    "storage",
    "workgroup",
    "sampler",
    "texture_2d",
];

/// A scalar, vector or matrix type, as its name spells it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Numeric {
    /// 0 unless it is a matrix.
    columns: u8,
    rows: u8,
    lane: Scalar,
    /// Whether a type argument may give it other lanes, as in `vec3<u32>`.
    pub takes_lane: bool,
}

impl Numeric {
    pub fn named(name: &str) -> Option<Numeric> {
        let size = |digit: u8| (b'2'..=b'4').contains(&digit).then(|| digit - b'0');
        let scalar = |lane| Some(Numeric { columns: 0, rows: 1, lane, takes_lane: false });
        let matrix = |columns, rows, takes_lane| {
            Some(Numeric {
                columns: size(columns)?,
                rows: size(rows)?,
                lane: Scalar::F32,
                takes_lane,
            })
        };
        match *name.as_bytes() {
            [b'f', b'3', b'2'] => scalar(Scalar::F32),
            [b'f', b'1', b'6'] => scalar(Scalar::F16),
            [b'i', b'3', b'2'] => scalar(Scalar::I32),
            [b'u', b'3', b'2'] => scalar(Scalar::U32),
            [b'f', b'6', b'4'] => scalar(Scalar::F64),
            [b'b', b'o', b'o', b'l'] => scalar(Scalar::Bool),
            [b'v', b'e', b'c', lanes, ref suffix @ ..] => {
                let lane = match suffix {
                    b"" | b"f" => Scalar::F32,
                    b"h" => Scalar::F16,
                    b"i" => Scalar::I32,
                    b"u" => Scalar::U32,
                    b"b" => Scalar::Bool,
                    b"d" | b"f64" => Scalar::F64,
                    _ => return None,
                };
                Some(Numeric {
                    columns: 0,
                    rows: size(lanes)?,
                    lane,
                    takes_lane: suffix.is_empty(),
                })
            }
            [b'm', b'a', b't', side] => matrix(side, side, true),
            [b'm', b'a', b't', columns, b'x', rows] => matrix(columns, rows, true),
            [b'm', b'a', b't', columns, b'x', rows, b'f'] => matrix(columns, rows, false),
            _ => None,
        }
    }

    pub fn ty(self) -> Type {
        match self.columns {
            0 => Type::with_lanes(self.rows, self.lane),
            columns => Type::Matrix(columns, self.rows, self.lane),
        }
    }
}

/// The element type of one of JavaScript's typed arrays.
pub fn typed_array(name: &str) -> Option<Scalar> {
    Some(match name.strip_suffix("Array")? {
        "Float16" => Scalar::F16,
        "Float32" => Scalar::F32,
        "Float64" => Scalar::F64,
        "Int8" => Scalar::Narrow(Narrow::I8),
        "Int16" => Scalar::Narrow(Narrow::I16),
        "Int32" => Scalar::I32,
        "Uint8" => Scalar::Narrow(Narrow::U8),
        "Uint8Clamped" => Scalar::Narrow(Narrow::U8Clamped),
        "Uint16" => Scalar::Narrow(Narrow::U16),
        "Uint32" => Scalar::U32,
        _ => return None,
    })
}

/// An integer type that only the elements of an array have (Rule 4.9).
pub fn narrow_integer(name: &str) -> Option<Narrow> {
    Narrow::ALL.into_iter().find(|narrow| narrow.range().is_some() && narrow.name() == name)
}

/// The texture type with a name, holding `f32` colours or depths, and whether it is for storage.
pub fn texture_type(name: &str) -> Option<(TextureType, bool)> {
    let mut rest = name.strip_prefix("texture_")?;
    let mut has = |word| rest.strip_prefix(word).map(|after| rest = after).is_some();
    let storage = has("storage_");
    let depth = has("depth_");
    let multisampled = has("multisampled_");
    let dimension = Dimension::NAMED.iter().find(|(_, spelling)| *spelling == rest)?.0;
    let exists = match dimension {
        _ if storage && (depth || multisampled) => false,
        Dimension::D2 => true,
        Dimension::D2Array => !multisampled,
        Dimension::D1 | Dimension::D3 => !(multisampled || depth || storage),
        Dimension::Cube | Dimension::CubeArray => !(multisampled || storage),
    };
    let class = if depth { TextureClass::Depth } else { TextureClass::Sampled(Scalar::F32) };
    exists.then_some((TextureType { dimension, class, multisampled }, storage))
}

/// What a name means as a value or a callee without a declaration.
#[derive(Clone, Copy, PartialEq)]
pub enum Predeclared {
    Numeric(Numeric),
    Builtin(Builtin),
    Expansion(Expansion),
    MathFunction(MathFunction),
    /// A number such as `PI`.
    Constant(f64),
    Math,
    Number,
    Boolean,
    Console,
    Grad,
    StopGradient,
    /// `Array`, or a typed array with its lane type.
    List(Option<Scalar>),
    /// `uniform` or `storage`, which only a resource's declaration can call.
    Resource,
    Discard,
    /// `_`, which drops what is assigned to it.
    Sink,
}

/// A function that is spelled with others (Rule 9.4).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expansion {
    Array,
    Fill,
    Random,
    Sum,
    None,
    Zip,
}

/// A function of `Math`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MathFunction {
    /// One that is a builtin, though it may have another name.
    Builtin(Builtin),
    /// `min` or `max`, which take any number of arguments.
    Extreme(Builtin),
    Fround,
    Hypot,
    Imul,
    Pow,
    Random,
    /// One of `Number`'s.
    Test(NumberTest),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NumberTest {
    Nan,
    Finite,
    Integer,
    SafeInteger,
}

impl NumberTest {
    /// Its function in the prelude.
    pub fn routine(self) -> &'static str {
        match self {
            NumberTest::Nan => "is_nan",
            NumberTest::Finite => "is_finite",
            NumberTest::Integer => "is_integer",
            NumberTest::SafeInteger => "is_safe_integer",
        }
    }
}

const MATH: [&str; 35] = [
    "abs", "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "clz32",
    "cos", "cosh", "exp", "expm1", "floor", "fround", "hypot", "imul", "log", "log10", "log1p",
    "log2", "max", "min", "pow", "random", "round", "sign", "sin", "sinh", "sqrt", "tan", "tanh",
    "trunc",
];

impl MathFunction {
    pub fn named(name: &str) -> Option<MathFunction> {
        Some(match name {
            "min" => MathFunction::Extreme(Builtin::Min),
            "max" => MathFunction::Extreme(Builtin::Max),
            "clz32" => MathFunction::Builtin(Builtin::CountLeadingZeros),
            // Rule 9.4: unlike WGSL's `round`, it takes halves up.
            "round" => MathFunction::Builtin(Builtin::RoundHalfUp),
            "fround" => MathFunction::Fround,
            "hypot" => MathFunction::Hypot,
            "imul" => MathFunction::Imul,
            "pow" => MathFunction::Pow,
            "random" => MathFunction::Random,
            _ => MathFunction::Builtin(Builtin::named(name).filter(|_| MATH.contains(&name))?),
        })
    }

    pub fn name(self) -> &'static str {
        let named = |name: &&str| {
            Predeclared::in_math(name).or(Predeclared::in_number(name))
                == Some(Predeclared::MathFunction(self))
        };
        MATH.into_iter().chain(["isNaN", "isFinite", "isInteger"]).find(named).unwrap_or_default()
    }
}

/// The constants that need no `Math.` before them.
fn constant(name: &str) -> Option<f64> {
    Some(match name {
        "PI" => consts::PI,
        "E" => consts::E,
        "LN2" => consts::LN_2,
        "LN10" => consts::LN_10,
        "LOG2E" => consts::LOG2_E,
        "LOG10E" => consts::LOG10_E,
        _ => return None,
    })
}

impl Predeclared {
    pub fn named(name: &str) -> Option<Predeclared> {
        if let Some(numeric) = Numeric::named(name) {
            return Some(Predeclared::Numeric(numeric));
        }
        Some(match name {
            "pow" => Predeclared::MathFunction(MathFunction::Pow),
            "hypot" => Predeclared::MathFunction(MathFunction::Hypot),
            "array" => Predeclared::Expansion(Expansion::Array),
            "fill" => Predeclared::Expansion(Expansion::Fill),
            "random" => Predeclared::Expansion(Expansion::Random),
            "sum" => Predeclared::Expansion(Expansion::Sum),
            "none" => Predeclared::Expansion(Expansion::None),
            "zip" => Predeclared::Expansion(Expansion::Zip),
            "TAU" => Predeclared::Constant(consts::TAU),
            "Math" => Predeclared::Math,
            "Number" => Predeclared::Number,
            "Boolean" => Predeclared::Boolean,
            "Infinity" => Predeclared::Constant(f64::INFINITY),
            "NaN" | "isNaN" | "isFinite" => return Predeclared::in_number(name),
            "grad" => Predeclared::Grad,
            "stopGradient" => Predeclared::StopGradient,
            "console" => Predeclared::Console,
            "Array" => Predeclared::List(None),
            _ if let Some(lane) = typed_array(name) => Predeclared::List(Some(lane)),
            "uniform" | "storage" => Predeclared::Resource,
            "discard" => Predeclared::Discard,
            "_" => Predeclared::Sink,
            _ => {
                return Builtin::named(name)
                    .map(Predeclared::Builtin)
                    .or(constant(name).map(Predeclared::Constant));
            }
        })
    }

    /// A member of `Number`.
    pub fn in_number(name: &str) -> Option<Predeclared> {
        let test = |test| Some(Predeclared::MathFunction(MathFunction::Test(test)));
        let largest_safe = 2f64.powi(f64::MANTISSA_DIGITS as i32) - 1.0;
        Some(Predeclared::Constant(match name {
            "isNaN" => return test(NumberTest::Nan),
            "isFinite" => return test(NumberTest::Finite),
            "isInteger" => return test(NumberTest::Integer),
            "isSafeInteger" => return test(NumberTest::SafeInteger),
            "NaN" => f64::NAN,
            "POSITIVE_INFINITY" => f64::INFINITY,
            "NEGATIVE_INFINITY" => f64::NEG_INFINITY,
            "EPSILON" => f64::EPSILON,
            "MAX_VALUE" => f64::MAX,
            "MIN_VALUE" => f64::from_bits(1),
            "MAX_SAFE_INTEGER" => largest_safe,
            "MIN_SAFE_INTEGER" => -largest_safe,
            _ => return None,
        }))
    }

    /// A member of `Math`.
    pub fn in_math(name: &str) -> Option<Predeclared> {
        match name {
            "SQRT2" => Some(Predeclared::Constant(consts::SQRT_2)),
            "SQRT1_2" => Some(Predeclared::Constant(consts::FRAC_1_SQRT_2)),
            _ => constant(name)
                .map(Predeclared::Constant)
                .or(MathFunction::named(name).map(Predeclared::MathFunction)),
        }
    }
}

pub fn not_in_math(name: &Name, called: bool) -> NameFault {
    let is_builtin = Builtin::named(name).is_some();
    NameFault::NotInMath {
        name: name.clone(),
        called,
        is_builtin,
        suggestion: Suggestion::of(name, MATH),
    }
}

/// Whether a name means something as a type without a declaration.
pub fn is_type(name: &str) -> bool {
    Numeric::named(name).is_some()
        || texture_type(name).is_some()
        || TYPE_NAMES.contains(&name)
        || typed_array(name).is_some()
        || narrow_integer(name).is_some()
        || matches!(name, "Array" | "ReadonlyArray" | "Readonly")
        || matches!(
            name,
            "sampler_comparison" | "builtin" | "location" | "inout" | "out" | "AnyClass"
        )
}
