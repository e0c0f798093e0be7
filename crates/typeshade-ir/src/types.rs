//! Types (Rule 4.1).

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{Name, Scalar, StructId, TextureType};

/// A type. Cloning never allocates.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The result of a function that returns nothing.
    Void,
    /// One lane.
    Scalar(Scalar),
    /// Two to four lanes.
    Vector(u8, Scalar),
    /// A column-major matrix: columns, rows and a float element (Rule 4.8).
    Matrix(u8, u8, Scalar),
    /// An integer that only the atomic builtins touch.
    Atomic(Scalar),
    /// An array, with or without a size.
    Array(Arc<ArrayType>),
    /// A struct.
    Struct(Arc<StructType>),
    /// A texture handle.
    Texture(TextureType),
    /// A sampler handle.
    Sampler {
        /// Whether it compares depths instead of returning them.
        comparison: bool,
    },
}

/// The parts of an array type.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    /// The element type.
    pub element: Type,
    /// The element count, or `None` if only the run knows it.
    pub length: Option<u32>,
}

/// A struct type. It may have no field; a target that needs one adds a filler.
#[derive(Debug, PartialEq, Eq)]
pub struct StructType {
    /// Its identity.
    pub id: StructId,
    /// The preferred output name, such as `Cell_u32`.
    pub name: Name,
    /// The author's spelling, such as `Cell<u32>`.
    pub source_name: Name,
    /// The fields in memory order.
    pub fields: Vec<Field>,
    /// The layout under each of the [`Rules`], kept so that nested structs cost one step.
    pub(crate) layouts: [Layout; 2],
    pub(crate) contents: Contents,
    pub(crate) depth: u32,
    /// The number of lanes up to the end of each field.
    pub(crate) lane_ends: Box<[usize]>,
}

/// A field of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The author's name, without a leading `#`.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// A stricter alignment that a pass asks for, as WGSL's `@align`.
    pub align: Option<u32>,
    /// A larger size that a pass asks for, as WGSL's `@size`.
    pub size: Option<u32>,
}

bitflags::bitflags! {
    /// What occurs anywhere inside a type.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Contents: u8 {
        /// A `bool` lane.
        const BOOL = 1;
        /// An `f64` lane.
        const F64 = 1 << 1;
        /// An atomic.
        const ATOMIC = 1 << 2;
        /// An array without a size.
        const UNSIZED = 1 << 3;
        /// A texture or sampler.
        const HANDLE = 1 << 4;
        /// An `f32` matrix with two rows.
        const TWO_ROW_MATRIX = 1 << 5;
        /// A lane of fewer than 32 bits.
        const NARROW = 1 << 6;
        /// An `f16`, `f32` or `f64` lane.
        const FLOAT = 1 << 7;
    }
}

impl Field {
    /// A field with its natural layout.
    pub fn new(name: impl Into<Name>, ty: Type) -> Self {
        Self { name: name.into(), ty, align: None, size: None }
    }
}

/// Which layout applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rules {
    /// WGSL's natural layout (std430). The CPU tiers use it for all memory, uniforms included.
    Storage,
    /// std140: arrays and structs are aligned, and padded, to 16 bytes.
    Uniform,
}

/// The size and alignment of a type, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Its size. An array without a length counts as empty.
    pub size: u32,
    /// Its alignment.
    pub align: u32,
}

impl Hash for StructType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Type {
    /// `bool`.
    pub const BOOL: Type = Type::Scalar(Scalar::Bool);
    /// `i32`.
    pub const I32: Type = Type::Scalar(Scalar::I32);
    /// `u32`.
    pub const U32: Type = Type::Scalar(Scalar::U32);
    /// `f32`.
    pub const F32: Type = Type::Scalar(Scalar::F32);
    /// `f64`.
    pub const F64: Type = Type::Scalar(Scalar::F64);

    /// An array type.
    pub fn array(element: Type, length: Option<u32>) -> Type {
        Type::Array(Arc::new(ArrayType { element, length }))
    }

    /// Whether it is a struct with an unsized array before its last field, which no one buffer can hold.
    pub fn is_bundle(&self) -> bool {
        let is_unsized = |field: &Field| field.ty.contents().contains(Contents::UNSIZED);
        matches!(self, Type::Struct(def) if def.fields.iter().rev().skip(1).any(is_unsized))
    }

    /// A scalar for one lane, else a vector.
    pub fn with_lanes(lanes: u8, scalar: Scalar) -> Type {
        if lanes == 1 { Type::Scalar(scalar) } else { Type::Vector(lanes, scalar) }
    }

    /// The lane type of a scalar, vector or matrix.
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Type::Scalar(scalar) | Type::Vector(_, scalar) | Type::Matrix(_, _, scalar) => {
                Some(scalar)
            }
            _ => None,
        }
    }

    /// The lane count and lane type of a scalar or vector.
    pub fn lanes(&self) -> Option<(u8, Scalar)> {
        match *self {
            Type::Scalar(scalar) => Some((1, scalar)),
            Type::Vector(lanes, scalar) => Some((lanes, scalar)),
            _ => None,
        }
    }

    /// The same shape with another lane type. Other types stay as they are.
    pub fn with_scalar(&self, scalar: Scalar) -> Type {
        match *self {
            Type::Scalar(_) => Type::Scalar(scalar),
            Type::Vector(lanes, _) => Type::Vector(lanes, scalar),
            Type::Matrix(columns, rows, _) => Type::Matrix(columns, rows, scalar),
            _ => self.clone(),
        }
    }

    /// How many lanes, columns, elements or fields it has, if that is fixed.
    pub fn part_count(&self) -> Option<u32> {
        match self {
            Type::Vector(count, _) | Type::Matrix(count, _, _) => Some(u32::from(*count)),
            Type::Array(array) => array.length,
            Type::Struct(def) => Some(def.fields.len() as u32),
            _ => None,
        }
    }

    /// The type of a lane, column, element or field. Only a struct looks at `index`.
    pub fn part(&self, index: u32) -> Option<Type> {
        match self {
            Type::Vector(_, scalar) => Some(Type::Scalar(*scalar)),
            Type::Matrix(_, rows, scalar) => Some(Type::Vector(*rows, *scalar)),
            Type::Array(array) => Some(array.element.clone()),
            Type::Struct(def) => def.fields.get(index as usize).map(|field| field.ty.clone()),
            _ => None,
        }
    }

    /// The types of its parts in order; none for a type without a fixed number of them.
    pub fn parts(&self) -> impl Iterator<Item = Type> {
        (0..self.part_count().unwrap_or(0)).filter_map(|index| self.part(index))
    }

    /// How many lanes a value holds in all. A handle counts as one, and an unsized array as none.
    pub fn lane_count(&self) -> usize {
        match self {
            Type::Void => 0,
            Type::Vector(lanes, _) => usize::from(*lanes),
            Type::Matrix(columns, rows, _) => usize::from(columns * rows),
            Type::Array(array) => {
                array.element.lane_count().saturating_mul(array.length.unwrap_or(0) as usize)
            }
            Type::Struct(def) => def.lane_ends.last().copied().unwrap_or(0),
            _ => 1,
        }
    }

    /// How many of its lanes come before one of its parts.
    pub fn lane_offset(&self, index: u32) -> usize {
        match self {
            Type::Struct(def) => {
                def.lane_ends.iter().take(index as usize).next_back().map_or(0, |end| *end)
            }
            _ => self.part(index).map_or(0, |part| part.lane_count() * index as usize),
        }
    }

    /// What occurs anywhere inside it.
    pub fn contents(&self) -> Contents {
        let lane = match self.scalar() {
            Some(Scalar::Bool) => Contents::BOOL,
            Some(Scalar::F64) => Contents::F64 | Contents::FLOAT,
            Some(Scalar::F32) => Contents::FLOAT,
            Some(Scalar::F16) => Contents::NARROW | Contents::FLOAT,
            Some(Scalar::Narrow(_)) => Contents::NARROW,
            _ => Contents::empty(),
        };
        match self {
            Type::Matrix(_, 2, Scalar::F32) => Contents::TWO_ROW_MATRIX | lane,
            Type::Atomic(_) => Contents::ATOMIC,
            Type::Array(array) if array.length.is_none() => {
                array.element.contents() | Contents::UNSIZED
            }
            Type::Array(array) => array.element.contents(),
            Type::Struct(def) => def.contents,
            Type::Texture(_) | Type::Sampler { .. } => Contents::HANDLE,
            _ => lane,
        }
    }

    /// Whether a lane anywhere inside it has fewer than 32 bits.
    pub fn has_narrow(&self) -> bool {
        self.contents().contains(Contents::NARROW)
    }

    /// Whether a lane anywhere inside it is a float.
    pub fn has_floats(&self) -> bool {
        self.contents().contains(Contents::FLOAT)
    }

    /// Whether it can be built, copied and returned.
    pub fn is_value(&self) -> bool {
        *self != Type::Void
            && !self.contents().intersects(Contents::ATOMIC | Contents::UNSIZED | Contents::HANDLE)
    }

    /// How many arrays and structs enclose its deepest part.
    pub fn depth(&self) -> u32 {
        match self {
            Type::Array(array) => 1 + array.element.depth(),
            Type::Struct(def) => def.depth,
            _ => 0,
        }
    }
}

/// The spelling that an author would use.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Void => f.write_str("void"),
            Type::Scalar(scalar) => f.write_str(scalar.name()),
            Type::Vector(lanes, Scalar::F32) => write!(f, "vec{lanes}"),
            Type::Vector(lanes, Scalar::F64) => write!(f, "vec{lanes}f64"),
            Type::Vector(lanes, Scalar::F16) => write!(f, "vec{lanes}h"),
            Type::Vector(lanes, scalar) => write!(f, "vec{lanes}{}", &scalar.name()[..1]),
            Type::Matrix(columns, rows, Scalar::F64) => {
                write!(f, "{}<f64>", Type::Matrix(*columns, *rows, Scalar::F32))
            }
            Type::Matrix(columns, rows, _) if columns == rows => write!(f, "mat{columns}"),
            Type::Matrix(columns, rows, _) => write!(f, "mat{columns}x{rows}"),
            Type::Atomic(scalar) => write!(f, "atomic<{}>", scalar.name()),
            Type::Array(array) => match array.length {
                Some(length) => write!(f, "array<{}, {length}>", array.element),
                None => write!(f, "array<{}>", array.element),
            },
            Type::Struct(def) => f.write_str(&def.source_name),
            Type::Texture(texture) => texture.fmt(f),
            Type::Sampler { comparison: false } => f.write_str("sampler"),
            Type::Sampler { comparison: true } => f.write_str("sampler_comparison"),
        }
    }
}
