//! What stands for a type or value with `f64` in it. The layout stays the same (Rule 6.8).

use rustc_hash::FxHashMap;
use typeshade_console::split_double;
use typeshade_ir::*;

use crate::compose::struct_type;

/// The rounded value and the rest.
pub(super) const PAIR: Type = Type::Vector(2, Scalar::F32);

#[inline]
pub(crate) fn has_doubles(ty: &Type) -> bool {
    match ty {
        Type::Scalar(lane) | Type::Vector(_, lane) | Type::Matrix(_, _, lane) => {
            *lane == Scalar::F64
        }
        _ => ty.contents().contains(Contents::F64),
    }
}

#[derive(Default)]
pub(super) struct Types(FxHashMap<Type, Type>);

impl Types {
    pub fn lower(&mut self, ty: &Type) -> Type {
        if !has_doubles(ty) {
            return ty.clone();
        }
        if let Some(known) = self.0.get(ty) {
            return known.clone();
        }
        let lowered = match ty {
            Type::Vector(lanes, _) => {
                let plane = |name| Field::new(name, Type::Vector(*lanes, Scalar::F32));
                struct_type(format!("df64_vec{lanes}"), vec![plane("hi"), plane("lo")])
            }
            Type::Matrix(columns, rows, lane) => {
                Type::array(self.lower(&Type::Vector(*rows, *lane)), Some((*columns).into()))
            }
            Type::Array(array) => Type::array(self.lower(&array.element), array.length),
            Type::Struct(def) => def.with_field_types(|ty| self.lower(ty)),
            _ => PAIR,
        };
        self.0.insert(ty.clone(), lowered.clone());
        lowered
    }
}

pub(super) fn lower_value(value: &Value, ty: &Type) -> Value {
    let half = |value: &Value, half: usize| {
        Value::from(Literal::F32(split_double(value.literal().map_or(0.0, Literal::to_f64))[half]))
    };
    let plane = |at| Value::Composite(value.parts().iter().map(|lane| half(lane, at)).collect());
    Value::Composite(match ty {
        _ if !has_doubles(ty) => return value.clone(),
        Type::Scalar(_) => vec![half(value, 0), half(value, 1)],
        Type::Vector(..) => vec![plane(0), plane(1)],
        _ => {
            value.parts().iter().zip(ty.parts()).map(|(part, ty)| lower_value(part, &ty)).collect()
        }
    })
}
