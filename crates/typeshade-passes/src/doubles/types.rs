//! What stands for a type or value with `f64` in it. The layout stays the same (Rule 6.8).

use rustc_hash::FxHashMap;
use typeshade_console::split_double;
use typeshade_ir::*;

use crate::compose::struct_type;

/// What stands for an `f64` on a device (Rule 4.4). As a stage, it lowers one function to that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Doubles {
    /// Two `f32`, which any device has.
    #[default]
    Pairs,
    /// naga's scalar `f64`, with the host's bytes. No browser has it.
    Native,
}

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
pub(super) struct Types {
    pub doubles: Doubles,
    known: FxHashMap<Type, Type>,
}

impl Types {
    pub fn new(doubles: Doubles) -> Types {
        Types { doubles, known: FxHashMap::default() }
    }

    pub fn is_native(&self) -> bool {
        self.doubles == Doubles::Native
    }

    pub fn value(&self, value: &Value, ty: &Type) -> Value {
        if self.is_native() { value.clone() } else { as_pairs(value, ty) }
    }

    pub fn lower(&mut self, ty: &Type) -> Type {
        if !has_doubles(ty) {
            return ty.clone();
        }
        if let Some(known) = self.known.get(ty) {
            return known.clone();
        }
        let lowered = match ty {
            Type::Scalar(_) if self.is_native() => Type::F64,
            // naga's own vectors are aligned more strictly.
            Type::Vector(lanes, _) if self.is_native() => {
                let names = &["x", "y", "z", "w"][..usize::from(*lanes)];
                let mut fields =
                    Vec::from_iter(names.iter().map(|name| Field::new(*name, Type::F64)));
                fields[0].align = stated_alignment(ty);
                struct_type(format!("f64_vec{lanes}"), fields)
            }
            Type::Struct(def) if self.is_native() => {
                let field = |field: &Field| Field {
                    ty: self.lower(&field.ty),
                    align: stated_alignment(&field.ty).or(field.align),
                    ..field.clone()
                };
                let fields = def.fields.iter().map(field).collect();
                Type::Struct(StructType::new(
                    def.id,
                    def.name.clone(),
                    def.source_name.clone(),
                    fields,
                ))
            }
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
        self.known.insert(ty.clone(), lowered.clone());
        lowered
    }
}

/// naga forgets the alignment that a type has only from attributes inside it, so each field repeats it.
fn stated_alignment(ty: &Type) -> Option<u32> {
    Some(ty.layout(layout::Rules::Storage).align).filter(|align| *align > 8 && has_doubles(ty))
}

fn as_pairs(value: &Value, ty: &Type) -> Value {
    let half = |value: &Value, half: usize| {
        Value::from(Literal::F32(split_double(value.literal().map_or(0.0, Literal::to_f64))[half]))
    };
    let plane = |at| Value::Composite(value.parts().iter().map(|lane| half(lane, at)).collect());
    Value::Composite(match ty {
        _ if !has_doubles(ty) => return value.clone(),
        Type::Scalar(_) => vec![half(value, 0), half(value, 1)],
        Type::Vector(..) => vec![plane(0), plane(1)],
        _ => value.parts().iter().zip(ty.parts()).map(|(part, ty)| as_pairs(part, &ty)).collect(),
    })
}
