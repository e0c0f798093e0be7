//! Where each part of a value lies in memory (Rule 6.8).
//!
//! A `bool` takes four bytes. An `f64` vector takes the room of its two `f32` planes, so a buffer
//! has one size on every tier; the CPU keeps consecutive doubles there. Sizes saturate, and the
//! front end refuses a type that comes near that.

use std::sync::Arc;

pub use crate::types::{Layout, Rules};
use crate::{Field, Name, Scalar, StructId, StructType, Type};

fn round_up(size: u32, align: u32) -> u32 {
    size.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

impl Rules {
    fn least_aggregate_align(self) -> u32 {
        if self == Rules::Uniform { 16 } else { 1 }
    }
}

impl Type {
    /// Its size and alignment.
    pub fn layout(&self, rules: Rules) -> Layout {
        match self {
            Type::Scalar(Scalar::F64) => Layout { size: 8, align: 8 },
            Type::Scalar(Scalar::Narrow(lane)) => Layout { size: lane.size(), align: lane.size() },
            Type::Vector(lanes, Scalar::Narrow(lane)) => {
                let size = lane.size() * u32::from(*lanes);
                Layout { size, align: size.next_power_of_two() }
            }
            Type::Scalar(_) | Type::Atomic(_) => Layout { size: 4, align: 4 },
            Type::Vector(2, Scalar::F64) => {
                Layout { size: 16, align: 8.max(rules.least_aggregate_align()) }
            }
            Type::Vector(_, Scalar::F64) => Layout { size: 32, align: 16 },
            Type::Vector(2, _) => Layout { size: 8, align: 8 },
            Type::Vector(lanes, _) => Layout { size: 4 * u32::from(*lanes), align: 16 },
            Type::Matrix(columns, rows, scalar) => Layout {
                size: u32::from(*columns) * self.stride(rules),
                align: Type::Vector(*rows, *scalar).layout(rules).align,
            },
            Type::Array(array) => {
                let element = element_slot(&array.element, rules);
                Layout { size: element.size.saturating_mul(array.length.unwrap_or(0)), ..element }
            }
            Type::Struct(def) => def.layouts[rules as usize],
            Type::Void | Type::Texture(_) | Type::Sampler { .. } => Layout { size: 0, align: 4 },
        }
    }

    /// The distance between the lanes of a vector, the columns of a matrix or the elements of an
    /// array; 0 for other types.
    pub fn stride(&self, rules: Rules) -> u32 {
        match self {
            Type::Vector(_, scalar) => Type::Scalar(*scalar).layout(rules).size,
            Type::Matrix(_, rows, scalar) => {
                let column = Type::Vector(*rows, *scalar).layout(rules);
                round_up(column.size, column.align)
            }
            Type::Array(array) => element_slot(&array.element, rules).size,
            _ => 0,
        }
    }

    /// The offset of a lane, column, element or field.
    pub fn offset(&self, index: u32, rules: Rules) -> u32 {
        match self {
            Type::Struct(def) => def.offsets(rules).nth(index as usize).unwrap_or(0),
            _ => self.stride(rules).saturating_mul(index),
        }
    }
}

impl StructType {
    /// The struct with the same identity and names, and another type for each field.
    pub fn with_field_types(&self, mut retype: impl FnMut(&Type) -> Type) -> Type {
        let field = |field: &Field| Field { ty: retype(&field.ty), ..field.clone() };
        let fields = self.fields.iter().map(field).collect();
        Type::Struct(StructType::new(self.id, self.name.clone(), self.source_name.clone(), fields))
    }

    /// Makes a struct type and works out its layout.
    pub fn new(id: StructId, name: Name, source_name: Name, fields: Vec<Field>) -> Arc<Self> {
        let layouts = [Rules::Storage, Rules::Uniform].map(|rules| of_fields(&fields, rules));
        let contents = fields.iter().map(|field| field.ty.contents()).collect();
        let depth = 1 + fields.iter().map(|field| field.ty.depth()).max().unwrap_or(0);
        let mut lanes = 0usize;
        let end_of = |field: &Field| {
            lanes = lanes.saturating_add(field.ty.lane_count());
            lanes
        };
        let lane_ends = fields.iter().map(end_of).collect();
        Arc::new(Self { id, name, source_name, fields, layouts, contents, depth, lane_ends })
    }

    /// The offset of each field.
    pub fn offsets(&self, rules: Rules) -> impl Iterator<Item = u32> {
        place_fields(&self.fields, rules).map(|(offset, _)| offset)
    }
}

fn element_slot(element: &Type, rules: Rules) -> Layout {
    let layout = element.layout(rules);
    let align = layout.align.max(rules.least_aggregate_align());
    Layout { size: round_up(layout.size, align), align }
}

fn place_fields(fields: &[Field], rules: Rules) -> impl Iterator<Item = (u32, Layout)> {
    fields.iter().scan(0, move |end: &mut u32, field| {
        let natural = field.ty.layout(rules);
        let layout = Layout {
            size: natural.size.max(field.size.unwrap_or(0)),
            align: natural.align.max(field.align.unwrap_or(0)),
        };
        let offset = round_up(*end, layout.align);
        *end = offset.saturating_add(layout.size);
        Some((offset, layout))
    })
}

fn of_fields(fields: &[Field], rules: Rules) -> Layout {
    // A struct without fields has a four-byte filler.
    let filler = if fields.is_empty() { 4 } else { 0 };
    let start = Layout { size: filler, align: rules.least_aggregate_align().max(filler) };
    let packed = place_fields(fields, rules).fold(start, |whole, (offset, field)| Layout {
        size: offset.saturating_add(field.size),
        align: whole.align.max(field.align),
    });
    Layout { size: round_up(packed.size, packed.align), ..packed }
}

impl Type {
    /// Whether the bytes of a uniform buffer may differ from those of a storage buffer on the host.
    pub fn differs_as_uniform(&self) -> bool {
        self.contents().contains(crate::Contents::F64)
            || self.layout(Rules::Storage).size != self.layout(Rules::Uniform).size
            || match self {
                Type::Array(array) => array.element.differs_as_uniform(),
                Type::Struct(def) => {
                    !def.offsets(Rules::Storage).eq(def.offsets(Rules::Uniform))
                        || def.fields.iter().any(|field| field.ty.differs_as_uniform())
                }
                _ => false,
            }
    }
}
