//! Finds the `number`s and the unions of strings in written types (Rules 4.10 and 5.6).

use typeshade_ir::Name;

use crate::infer::context::Context;
use crate::infer::type_scope::TypeScope;
use crate::resolve::predeclared::typed_array;
use crate::syntax::{Decl, TypeKind, TypeRef};
use crate::typed::Leaf;

/// The predeclared types that stand for, or hold, their first argument.
const HOLDERS: [&str; 10] = [
    "Array",
    "Readonly",
    "ReadonlyArray",
    "array",
    "inout",
    "out",
    "override",
    "storage",
    "uniform",
    "workgroup",
];

/// Tuples of aliases can name exponentially many. No union of strings is spelled with more.
const MOST_ALIASES: u32 = 256;

impl<'db> Context<'db> {
    /// What the scalars of a written type mean.
    pub fn leaf(&mut self, scope: &TypeScope<'db>, written: &TypeRef) -> Leaf {
        self.leaf_within(scope, written, &mut { MOST_ALIASES })
    }

    fn leaf_within(
        &mut self,
        scope: &TypeScope<'db>,
        written: &TypeRef,
        aliases: &mut u32,
    ) -> Leaf {
        match &written.kind {
            TypeKind::AnyNumber => Leaf::Number,
            TypeKind::Text(text) => Leaf::Choice([text.clone()].into()),
            TypeKind::Unsized(inner) | TypeKind::Readonly(inner) => {
                self.leaf_within(scope, inner, aliases)
            }
            TypeKind::Tuple(parts) | TypeKind::Union(parts) => {
                let parts = parts.iter().filter(|part| part.kind != TypeKind::Absent);
                parts
                    .map(|part| self.leaf_within(scope, part, aliases))
                    .reduce(united)
                    .unwrap_or_default()
            }
            TypeKind::Named(_, name, args)
                if !args.is_empty() && HOLDERS.contains(&name.as_str()) =>
            {
                self.leaf_within(scope, &args[0], aliases)
            }
            TypeKind::Named(..)
                if *aliases > 0
                    && let Some((inner, target)) = self.unalias(scope, written) =>
            {
                *aliases -= 1;
                self.leaf_within(&inner, target, aliases)
            }
            TypeKind::Named(_, name, _) => {
                typed_array(name).map_or(Leaf::Declared, Leaf::of_typed_array)
            }
            _ => Leaf::Declared,
        }
    }

    /// Whether a function has a parameter that is written as `number`.
    pub fn takes_numbers(&mut self, function: Decl<'db>) -> bool {
        let params = &function.header(self.db).signature.params;
        params
            .iter()
            .any(|param| param.ty.as_ref().is_some_and(|ty| ty.kind == TypeKind::AnyNumber))
    }
}

fn united(one: Leaf, other: Leaf) -> Leaf {
    match (one, other) {
        (Leaf::Choice(first), Leaf::Choice(second)) => {
            let new = second.iter().filter(|text| !first.contains(text));
            Leaf::Choice(first.iter().chain(new).cloned().collect::<std::sync::Arc<[Name]>>())
        }
        (Leaf::Declared, leaf) | (leaf, _) => leaf,
    }
}
