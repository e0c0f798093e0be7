//! The structs of object literals, inline object types and mixed tuples (Rule 4.11).

use salsa::plumbing::{AsId, FromId};
use typeshade_ir::{Field, Name, Scalar, StructId, StructType, TUPLE_BIT, Type};

use super::traits::{Leaf, leaf_lane};
use crate::Db;
use crate::output_names::shortened;

/// Tells these ids from those of classes. Salsa's own never get so high.
pub(super) const ANONYMOUS_BIT: u64 = 1 << 62;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AnonymousField {
    pub name: Name,
    pub ty: Type,
    pub leaf: Leaf,
}

#[salsa::interned]
pub struct Anonymous<'db> {
    #[returns(copy)]
    pub is_tuple: bool,
    pub fields: Vec<AnonymousField>,
}

fn intern(db: &dyn Db, is_tuple: bool, mut fields: Vec<AnonymousField>) -> Type {
    // So that `{ x: f32 }`, `{ x: number }` and `{ x: 0.5 }` are one type.
    for field in fields.iter_mut().filter(|field| leaf_lane(&field.ty) == Some(Scalar::F32)) {
        field.leaf = Leaf::Number;
    }
    let names: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
    let types: Vec<_> = fields.iter().map(|field| field.ty.to_string()).collect();
    let [name, spelling] = match is_tuple {
        true => ["Tuple".to_owned(), format!("[{}]", types.join(", "))],
        false => [format!("Struct_{}", names.join("_")), format!("{{ {} }}", names.join(", "))],
    };
    let members =
        fields.iter().map(|field| Field::new(field.name.clone(), field.ty.clone())).collect();
    let marks = if is_tuple { ANONYMOUS_BIT | TUPLE_BIT } else { ANONYMOUS_BIT };
    let id = StructId(Anonymous::new(db, is_tuple, fields).as_id().as_bits() | marks);
    Type::Struct(StructType::new(id, shortened(&name), shortened(&spelling), members))
}

pub fn object_type(db: &dyn Db, fields: Vec<AnonymousField>) -> Type {
    intern(db, false, fields)
}

pub fn tuple_type(db: &dyn Db, elements: impl IntoIterator<Item = (Type, Leaf)>) -> Type {
    let field = |(position, (ty, leaf))| AnonymousField {
        name: format!("item{position}").into(),
        ty,
        leaf,
    };
    intern(db, true, elements.into_iter().enumerate().map(field).collect())
}

/// What made a type, if it is such a struct. It is live for the reason that a class is.
pub fn anonymous_of<'db>(ty: &Type) -> Option<Anonymous<'db>> {
    let Type::Struct(def) = ty else { return None };
    (!def.id.is_generated() && def.id.0 & ANONYMOUS_BIT != 0)
        .then(|| Anonymous::from_id(salsa::Id::from_bits(def.id.0 & !(ANONYMOUS_BIT | TUPLE_BIT))))
}

pub fn is_tuple(db: &dyn Db, ty: &Type) -> bool {
    anonymous_of(ty).is_some_and(|anonymous| anonymous.is_tuple(db))
}
