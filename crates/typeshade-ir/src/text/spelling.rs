//! The words that the printer and the reader must agree on.

use std::fmt::{self, Display, Write};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::*;

/// Stored text is only read by the version that wrote it, since the IR may change in any release.
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) const LANES: [char; 4] = ['x', 'y', 'z', 'w'];

pub(super) const METHODS: [(LogMethod, &str); 6] = [
    (LogMethod::Log, "log"),
    (LogMethod::Info, "info"),
    (LogMethod::Debug, "debug"),
    (LogMethod::Warn, "warn"),
    (LogMethod::Error, "error"),
    (LogMethod::Table, "table"),
];

/// What may begin a statement or an expression, or stand before a global's name.
const KEYWORDS: &str = "Math array atomic bits bounded break call console continue convert discard \
    do false if known let list loop push read_write return switch template true var";

/// A tag of [`Known`] that either holds or does not.
pub(super) type Flag = fn(&mut Known) -> &mut bool;

pub(super) const FLAGS: [(&str, Flag); 5] = [
    ("non_zero", |known| &mut known.non_zero),
    ("in_bounds", |known| &mut known.in_bounds),
    ("finite", |known| &mut known.finite),
    ("uniform", |known| &mut known.uniform),
    ("consecutive", |known| &mut known.consecutive),
];

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// Whether a global or a struct of this name would be read as something else.
pub(super) fn is_reserved(name: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == name)
        || name.starts_with("texture_")
        || Builtin::named(name).is_some()
        || leaf_type(name).is_some()
}

/// A name, in backticks unless it is one word.
pub(super) fn name(name: &str) -> impl Display {
    let is_word = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(is_word_character);
    fmt::from_fn(move |f| if is_word { f.write_str(name) } else { quoted('`', name).fmt(f) })
}

/// Text between two quotes. What would end it or its line is written as `\u{HEX}`.
pub(super) fn quoted(quote: char, text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char(quote)?;
        for character in text.chars() {
            if character == quote || character == '\\' || character.is_control() {
                character.escape_unicode().fmt(f)?;
            } else {
                f.write_char(character)?;
            }
        }
        f.write_char(quote)
    })
}

/// The type that is spelled so, unless it is an array or a struct.
pub(super) fn leaf_type(spelling: &str) -> Option<&'static Type> {
    type Table = LazyLock<FxHashMap<String, Type>>;
    fn by_spelling(types: Vec<Type>) -> FxHashMap<String, Type> {
        types.into_iter().map(|ty| (ty.to_string(), ty)).collect()
    }
    static COMMON: Table = LazyLock::new(|| by_spelling(common_types()));
    static TEXTURES: Table = LazyLock::new(|| by_spelling(texture_types()));
    if spelling.starts_with("texture_") { &TEXTURES } else { &COMMON }.get(spelling)
}

fn common_types() -> Vec<Type> {
    let mut types = vec![Type::Void];
    types.extend([false, true].map(|comparison| Type::Sampler { comparison }));
    for scalar in [Scalar::Bool, Scalar::I32, Scalar::U32, Scalar::F32, Scalar::F64] {
        types.extend((1..=4).map(|lanes| Type::with_lanes(lanes, scalar)));
        types.extend(scalar.is_integer().then_some(Type::Atomic(scalar)));
        for columns in (2..=4).filter(|_| scalar.is_float()) {
            types.extend((2..=4).map(|rows| Type::Matrix(columns, rows, scalar)));
        }
    }
    types.extend(Narrow::ALL.map(|narrow| Type::Scalar(Scalar::Narrow(narrow))));
    types.extend((2..=4).map(|lanes| Type::Vector(lanes, Scalar::F16)));
    types
}

fn texture_types() -> Vec<Type> {
    let mut classes = vec![TextureClass::Depth];
    classes.extend([Scalar::I32, Scalar::U32, Scalar::F32].map(TextureClass::Sampled));
    for format in TexelFormat::NAMES.into_iter().filter_map(TexelFormat::named) {
        classes.extend(TexelAccess::NAMED.map(|(access, _)| TextureClass::Storage(format, access)));
    }
    let mut types = Vec::new();
    for class in classes {
        for (dimension, _) in Dimension::NAMED {
            let single = TextureType { dimension, class, multisampled: false };
            types.push(Type::Texture(single));
            if single.format().is_none() {
                types.push(Type::Texture(TextureType { multisampled: true, ..single }));
            }
        }
    }
    types
}
