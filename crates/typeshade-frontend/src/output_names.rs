//! The pieces of generated names (Rule 8.9).

use typeshade_ir::{Name, Type};

/// The bytes of a generated name that are kept.
const READABLE_LENGTH: usize = 160;

/// The part of an output name that stands for a type argument.
pub fn mangle(ty: &Type) -> String {
    match ty {
        Type::Struct(def) => def.name.to_string(),
        _ => ty
            .to_string()
            .split(|letter: char| "<>, ".contains(letter))
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("_"),
    }
}

/// Cuts a generated name to a readable length. The emitters keep names distinct.
pub fn shortened(name: &str) -> Name {
    Name::new(&name[..name.floor_char_boundary(READABLE_LENGTH)])
}
