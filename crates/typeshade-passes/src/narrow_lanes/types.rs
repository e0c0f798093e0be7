//! What stands for a type or value with narrow lanes outside a buffer.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

#[derive(Default)]
pub(super) struct Types(FxHashMap<Type, Type>);

impl Types {
    pub fn wide(&mut self, ty: &Type) -> Type {
        if !ty.has_narrow() {
            return ty.clone();
        }
        if let Some(known) = self.0.get(ty) {
            return known.clone();
        }
        let wide = match ty {
            Type::Array(array) => Type::array(self.wide(&array.element), array.length),
            Type::Struct(def) => def.with_field_types(|ty| self.wide(ty)),
            _ => ty.scalar().map_or_else(|| ty.clone(), |lane| ty.with_scalar(lane.wide())),
        };
        self.0.insert(ty.clone(), wide.clone());
        wide
    }

    pub fn global(&mut self, global: &Global) -> Global {
        let mut kind = global.kind.clone();
        if let GlobalKind::Constant(value) | GlobalKind::Private(Some(value)) = &mut kind {
            widen(value);
        }
        Global { ty: self.wide(&global.ty), kind, ..global.clone() }
    }
}

fn widen(value: &mut Value) {
    match value {
        Value::Scalar(lane) => *lane = lane.wide(),
        Value::Composite(parts) => parts.iter_mut().for_each(widen),
    }
}
