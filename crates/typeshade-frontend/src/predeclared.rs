//! The type names and constants that every file sees (Rules 2.1 and 4.1).

use std::f64::consts;

use typeshade_ir::{Dimension, Scalar, TextureClass, TextureType, Type};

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

/// The functions that are lowered to others, and the folds (Rule 9.4).
pub const EXPANDED: [&str; 7] = ["hypot", "random", "fill", "sum", "none", "zip", "array"];

/// The scalar, vector or matrix type with a name, and whether the name leaves its lane type open.
pub fn numeric_type(name: &str) -> Option<(Type, bool)> {
    let size = |digit: u8| (b'2'..=b'4').contains(&digit).then(|| digit - b'0');
    let scalar = |scalar| Some((Type::Scalar(scalar), false));
    match *name.as_bytes() {
        [b'f', b'3', b'2'] => scalar(Scalar::F32),
        [b'i', b'3', b'2'] => scalar(Scalar::I32),
        [b'u', b'3', b'2'] => scalar(Scalar::U32),
        [b'f', b'6', b'4'] => scalar(Scalar::F64),
        [b'b', b'o', b'o', b'l'] => scalar(Scalar::Bool),
        [b'v', b'e', b'c', lanes, ref suffix @ ..] => {
            let lane = match suffix {
                b"" | b"f" => Scalar::F32,
                b"i" => Scalar::I32,
                b"u" => Scalar::U32,
                b"b" => Scalar::Bool,
                b"d" | b"f64" => Scalar::F64,
                _ => return None,
            };
            Some((Type::Vector(size(lanes)?, lane), suffix.is_empty()))
        }
        [b'm', b'a', b't', side] => {
            Some((Type::Matrix(size(side)?, size(side)?, Scalar::F32), true))
        }
        [b'm', b'a', b't', columns, b'x', rows, ref suffix @ ..]
            if matches!(suffix, b"" | b"f") =>
        {
            Some((Type::Matrix(size(columns)?, size(rows)?, Scalar::F32), suffix.is_empty()))
        }
        _ => None,
    }
}

/// The texture type with a name, holding `f32` colours or depths, and whether it is for storage.
pub fn texture_type(name: &str) -> Option<(TextureType, bool)> {
    let mut rest = name.strip_prefix("texture_")?;
    let mut has = |word| rest.strip_prefix(word).map(|after| rest = after).is_some();
    let (storage, depth, multisampled) = (has("storage_"), has("depth_"), has("multisampled_"));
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

/// The value of a constant such as `PI`; `in_math` admits those that only `Math` has.
pub fn constant(name: &str, in_math: bool) -> Option<f64> {
    Some(match name {
        "PI" => consts::PI,
        "TAU" if !in_math => consts::TAU,
        "E" => consts::E,
        "LN2" => consts::LN_2,
        "LN10" => consts::LN_10,
        "LOG2E" => consts::LOG2_E,
        "LOG10E" => consts::LOG10_E,
        "SQRT2" if in_math => consts::SQRT_2,
        "SQRT1_2" if in_math => consts::FRAC_1_SQRT_2,
        _ => return None,
    })
}

/// The functions of `Math`.
pub const MATH: [&str; 35] = [
    "abs", "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "clz32",
    "cos", "cosh", "exp", "expm1", "floor", "fround", "hypot", "imul", "log", "log10", "log1p",
    "log2", "max", "min", "pow", "random", "round", "sign", "sin", "sinh", "sqrt", "tan", "tanh",
    "trunc",
];

/// Whether a name means something as a value or callee without a declaration.
pub fn is_value(name: &str) -> bool {
    typeshade_ir::Builtin::named(name).is_some()
        || numeric_type(name).is_some()
        || constant(name, false).is_some()
        || EXPANDED.contains(&name)
        || matches!(
            name,
            "Math"
                | "console"
                | "Array"
                | "Float32Array"
                | "Int32Array"
                | "Uint32Array"
                | "Float64Array"
                | "discard"
                | "_"
        )
}

/// Whether a name means something as a type without a declaration.
pub fn is_type(name: &str) -> bool {
    numeric_type(name).is_some()
        || texture_type(name).is_some()
        || TYPE_NAMES.contains(&name)
        || matches!(
            name,
            "Array" | "ReadonlyArray" | "Readonly" | "Float32Array" | "Int32Array" | "Uint32Array"
        )
        || matches!(
            name,
            "sampler_comparison" | "builtin" | "location" | "inout" | "out" | "AnyClass"
        )
}
