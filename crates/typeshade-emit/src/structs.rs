//! The struct types that some text needs.

use std::sync::Arc;

use typeshade_ir::{ExprKind, Function, OrderedMap, StructId, StructType, Type};

/// Struct types in order of first use, each after those that it holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StructSet(OrderedMap<StructId, Arc<StructType>>);

/// The struct that a type is, or is an array of.
#[inline]
pub(crate) fn struct_in(mut ty: &Type) -> Option<&Arc<StructType>> {
    loop {
        match ty {
            Type::Array(array) => ty = &array.element,
            Type::Struct(def) => return Some(def),
            _ => return None,
        }
    }
}

impl StructSet {
    /// Adds every struct inside a type.
    #[inline]
    pub fn add(&mut self, ty: &Type) {
        if let Some(def) = struct_in(ty) {
            self.add_struct(def);
        }
    }

    /// Adds a struct and every struct inside it.
    pub fn add_struct(&mut self, def: &Arc<StructType>) {
        if !self.0.contains_key(&def.id) {
            def.fields.iter().for_each(|field| self.add(&field.ty));
            self.0.insert(def.id, def.clone());
        }
    }

    /// Adds every struct that a function's text could name.
    pub fn add_function(&mut self, function: &Function) {
        self.add(&function.signature.result);
        function.locals.values().for_each(|local| self.add(&local.ty));
        for expr in function.exprs.values() {
            if let ExprKind::Construct(_) | ExprKind::Builtin(..) = expr.kind {
                self.add(&expr.ty);
            }
        }
    }

    /// The structs, each after those that it holds.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<StructType>> {
        self.0.values()
    }
}
