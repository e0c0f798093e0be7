//! What names mean: in a file, among the predeclared ones, and in each declaration's code.
//!
//! Locals are resolved by `parse`, and members of values by `infer`, which knows their types.

mod names;
pub mod predeclared;
mod scope;

pub use names::{
    Meaning, Names, applies_mixin, declaration_named, is_gradient, is_type_parameter, math_alias,
    names_of,
};
pub use scope::{
    Key, Lookup, Scope, Space, Symbol, exported_names, file_scope, followed, imported_file, joined,
    member_of, qualified_name,
};
