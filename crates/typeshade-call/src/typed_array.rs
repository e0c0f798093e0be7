//! JavaScript's typed arrays, and the types that each can hold.

use typeshade_ir::layout::Rules;
use typeshade_ir::{Narrow, Scalar, Type};

use crate::argument::innermost;

/// A class of typed array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    /// The name of its constructor.
    pub name: &'static str,
    /// The type of its elements.
    pub lane: Scalar,
}

impl Class {
    /// `Float32Array`.
    pub const FLOATS: Class = Class { name: "Float32Array", lane: Scalar::F32 };
    /// `Float16Array`, which not every engine has.
    pub const HALVES: Class = Class { name: "Float16Array", lane: Scalar::F16 };

    const ALL: [Class; 10] = [
        Class::FLOATS,
        Class { name: "Float64Array", lane: Scalar::F64 },
        Class::HALVES,
        Class { name: "Int32Array", lane: Scalar::I32 },
        Class { name: "Uint32Array", lane: Scalar::U32 },
        Class { name: "Int16Array", lane: Scalar::Narrow(Narrow::I16) },
        Class { name: "Uint16Array", lane: Scalar::Narrow(Narrow::U16) },
        Class { name: "Int8Array", lane: Scalar::Narrow(Narrow::I8) },
        Class { name: "Uint8Array", lane: Scalar::Narrow(Narrow::U8) },
        Class { name: "Uint8ClampedArray", lane: Scalar::Narrow(Narrow::U8Clamped) },
    ];

    /// The class whose constructor has a name.
    pub fn named(name: &str) -> Option<Class> {
        Class::ALL.into_iter().find(|class| class.name == name)
    }

    /// The class that an array of such elements comes back as, on every engine.
    pub fn of_elements(element: &Type) -> Option<Class> {
        let (Type::Scalar(lane) | Type::Atomic(lane)) = *element else { return None };
        Class::ALL.into_iter().find(|class| class.lane == lane && *class != Class::HALVES)
    }

    /// All that [hold](Class::holds) a type.
    pub fn holding(ty: &Type) -> impl Iterator<Item = Class> {
        Class::ALL.into_iter().filter(|class| class.holds(ty))
    }

    /// The bytes of one element.
    pub fn size(self) -> usize {
        Type::Scalar(self.lane).layout(Rules::Storage).size as usize
    }

    /// Whether its elements can be the lanes of a type. Those of a struct may be mixed, so it
    /// takes the class of any of them, or bytes.
    pub fn holds(self, ty: &Type) -> bool {
        use Narrow::*;
        match (self.lane, innermost(ty)) {
            (Scalar::Narrow(U8), None) => true,
            (_, None) => match ty {
                Type::Array(array) => self.holds(&array.element),
                Type::Struct(def) => def.fields.iter().any(|field| self.holds(&field.ty)),
                _ => true,
            },
            (Scalar::U32, Some(Scalar::Bool)) => true,
            (Scalar::Narrow(U16), Some(Scalar::Narrow(F16))) => true,
            (Scalar::Narrow(U8 | U8Clamped), Some(Scalar::Narrow(U8 | U8Clamped))) => true,
            (own, Some(lane)) => own == lane,
        }
    }
}
