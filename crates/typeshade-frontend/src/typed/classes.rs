//! What a class or an interface is made of.

use rustc_hash::FxHashMap;
use salsa::plumbing::{AsId, FromId};
use typeshade_ir::{Name, StructId, Type};

use super::anonymous::ANONYMOUS_BIT;
use super::traits::Leaf;
use crate::resolve::Key;
use crate::syntax::{Decl, DeclKind, TypeRef, Visibility};

/// Type parameters with their arguments; a later one hides an earlier one.
pub type TypeArgs = Vec<(Name, Type)>;

/// A declaration with its type arguments.
#[salsa::interned]
pub struct Applied<'db> {
    #[returns(copy)]
    pub decl: Decl<'db>,
    pub args: Vec<Type>,
}

impl Applied<'_> {
    /// The id of the struct that it makes.
    pub fn struct_id(self) -> StructId {
        StructId(self.as_id().as_bits())
    }
}

/// The class or interface that a type came from.
pub fn class_of<'db>(ty: &Type) -> Option<Applied<'db>> {
    // The id is that of a live `Applied`: a type only reaches a query through the one that
    // interned it, which salsa revalidates first.
    let Type::Struct(def) = ty else { return None };
    (!def.id.is_generated() && def.id.0 & ANONYMOUS_BIT == 0)
        .then(|| Applied::from_id(salsa::Id::from_bits(def.id.0)))
}

/// What a class is made of, whatever its type arguments.
#[derive(Default, PartialEq, salsa::SalsaValue)]
pub struct Lineage<'db> {
    /// The class itself, then its ancestors from the nearest.
    pub levels: Vec<Level<'db>>,
    /// The members of each name, from the nearest level.
    pub members: FxHashMap<Key, smallvec::SmallVec<[Member<'db>; 2]>>,
}

#[derive(PartialEq, salsa::SalsaValue)]
pub struct Level<'db> {
    pub decl: Decl<'db>,
    /// Its type arguments, as the level `heir` writes them.
    pub args: Vec<TypeRef>,
    pub heir: u16,
}

#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub struct Member<'db> {
    pub decl: Decl<'db>,
    pub level: u16,
    pub kind: DeclKind,
    pub is_static: bool,
    pub is_abstract: bool,
    pub visibility: Visibility,
}

impl<'db> Lineage<'db> {
    /// The members with a name, static or not, at `from_level` and above.
    pub fn find(
        &self,
        name: &str,
        is_static: bool,
        from_level: u16,
    ) -> impl Iterator<Item = Member<'db>> + Clone {
        let all = self.members.get(name).into_iter().flatten().copied();
        all.filter(move |member| member.is_static == is_static && member.level >= from_level)
    }

    /// The nearest constructor at `from_level` or above.
    pub fn constructor(&self, from_level: u16) -> Option<Member<'db>> {
        self.find("constructor", false, from_level)
            .find(|member| member.kind == DeclKind::Constructor)
    }

    pub fn includes(&self, class: Decl<'db>) -> bool {
        self.levels.iter().any(|level| level.decl == class)
    }

    /// The names of all members, sorted.
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.members.keys().map(|key| key.0.as_str()).collect();
        names.sort_unstable();
        names
    }
}

/// The struct of a class or an interface.
#[derive(PartialEq, salsa::SalsaValue)]
pub struct Shape<'db> {
    pub ty: Type,
    pub fields: Vec<FieldInfo<'db>>,
    /// The position of each field, by its name with any `#`.
    pub positions: FxHashMap<Name, u32>,
    /// The type arguments of each level of the lineage.
    pub args: Vec<TypeArgs>,
}

#[derive(PartialEq, salsa::SalsaValue)]
pub struct FieldInfo<'db> {
    /// Its nearest declaration.
    pub decl: Decl<'db>,
    /// The declaration whose uses decide its type (Rule 5.1).
    pub open: Option<Decl<'db>>,
    pub leaf: Leaf,
    pub readonly: bool,
}

/// The class that a member is compiled for, and the level of its lineage that holds the text.
#[derive(Clone, Copy, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub struct Owner<'db> {
    /// Without type arguments for a static member.
    pub class: Applied<'db>,
    pub level: u16,
}
