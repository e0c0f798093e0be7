//! Types and values in GLSL's spelling.

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use typeshade_emit::{Names, Page};
use typeshade_ir::*;

/// The structs that some text names, and the arrays that it has inside arrays.
pub(crate) type Aggregates = IndexSet<Type, FxBuildHasher>;

/// The one field of the struct that wraps an array inside an array, which GLSL ES 3.00 lacks.
pub(crate) const WRAPPED: &str = "items";

const DIGITS: [&str; 5] = ["0", "1", "2", "3", "4"];

/// The letter that starts the name of a vector or sampler type.
pub(crate) fn prefix(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "b",
        Scalar::I32 => "i",
        Scalar::U32 => "u",
        Scalar::F32 | Scalar::F64 | Scalar::Narrow(_) => "",
    }
}

/// The pieces of the name of a type that is no array or struct.
fn plain(ty: &Type) -> [&'static str; 4] {
    let digit = |count: &u8| DIGITS[usize::from(*count)];
    match ty {
        Type::Scalar(Scalar::Bool) => ["bool", "", "", ""],
        Type::Scalar(Scalar::I32) => ["int", "", "", ""],
        Type::Scalar(Scalar::U32) => ["uint", "", "", ""],
        Type::Scalar(_) => ["float", "", "", ""],
        Type::Vector(lanes, scalar) => [prefix(*scalar), "vec", digit(lanes), ""],
        Type::Matrix(columns, rows, _) if columns == rows => ["mat", digit(columns), "", ""],
        Type::Matrix(columns, rows, _) => ["mat", digit(columns), "x", digit(rows)],
        _ => ["void", "", "", ""],
    }
}

/// The name of a scalar, vector or matrix type.
pub(crate) fn plain_name(ty: &Type) -> String {
    plain(ty).concat()
}

/// The name of a type as an array's element.
pub(crate) fn element_name(ty: &Type, names: &Names) -> String {
    match ty {
        Type::Array(array) => {
            let inner = element_name(&array.element, names);
            format!("_Array{}_{}", array.length.unwrap_or(0), inner.trim_start_matches('_'))
        }
        Type::Struct(def) => names.struct_type(def).to_string(),
        _ => plain_name(ty),
    }
}

/// Writes types and values to a page, and notes what must be declared for them.
pub(crate) struct Speller<'p, 'a> {
    pub page: &'p mut Page<'a>,
    pub aggregates: &'p mut Aggregates,
}

impl Speller<'_, '_> {
    pub fn ty(&mut self, ty: &Type) {
        let Type::Array(array) = ty else { return self.element(ty) };
        self.element(&array.element);
        self.page.put("[");
        self.page.number(array.length.unwrap_or(0));
        self.page.put("]");
    }

    pub fn element(&mut self, ty: &Type) {
        match ty {
            Type::Struct(def) => self.page.put(self.page.names.struct_type(def)),
            Type::Array(_) => self.page.put(&element_name(ty, self.page.names)),
            _ => return self.page.put_all(plain(ty)),
        }
        if !self.aggregates.contains(ty) {
            self.aggregates.insert(ty.clone());
        }
    }

    pub fn literal(&mut self, lane: Literal) {
        match lane {
            Literal::F32(value) if !value.is_finite() => {
                _ = write!(self.page, "uintBitsToFloat({:#x}u)", value.to_bits());
            }
            _ => self.page.literal(lane),
        }
    }

    pub fn zero(&mut self, ty: &Type) {
        self.value(&Value::zero(ty), ty);
    }

    pub fn value(&mut self, value: &Value, ty: &Type) {
        let parts = match (value, ty) {
            (Value::Scalar(lane), _) => return self.literal(*lane),
            (Value::Composite(parts), Type::Vector(..)) if parts.iter().all(|p| *p == parts[0]) => {
                &parts[..1]
            }
            (Value::Composite(parts), _) => parts,
        };
        self.ty(ty);
        self.page.put("(");
        if matches!(ty, Type::Matrix(..)) && !value.any_lane(|lane| lane.bits() != 0) {
            return self.page.put("0.0)");
        }
        for (position, (part, part_ty)) in parts.iter().zip(ty.parts()).enumerate() {
            self.page.put(if position > 0 { ", " } else { "" });
            if wraps(ty) {
                self.element(&part_ty);
                self.page.put("(");
            }
            self.value(part, &part_ty);
            self.page.put(if wraps(ty) { ")" } else { "" });
        }
        // A struct without fields has a filler.
        self.page.put(if parts.is_empty() { "0u)" } else { ")" });
    }
}

/// Whether a type is an array of arrays.
#[inline]
pub(crate) fn wraps(ty: &Type) -> bool {
    matches!(ty, Type::Array(array) if matches!(array.element, Type::Array(_)))
}
