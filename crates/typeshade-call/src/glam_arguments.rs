//! glam's vectors and matrices as arguments.

use glam::*;
use typeshade_ir::{Literal, Value};

use crate::Arg;
use crate::argument::Data;

macro_rules! vectors {
    ($($vector:ty)*) => {$(
        impl From<$vector> for Arg<'_> {
            fn from(vector: $vector) -> Self {
                vector.to_array().into()
            }
        }
    )*};
}

vectors!(Vec2 Vec3 Vec3A Vec4 Quat IVec2 IVec3 IVec4 UVec2 UVec3 UVec4 DVec2 DVec3 DVec4 DQuat);

macro_rules! matrices {
    ($lane:path: $($matrix:ty)*) => {$(
        impl From<$matrix> for Arg<'_> {
            fn from(matrix: $matrix) -> Self {
                let columns = matrix.to_cols_array_2d().map(|column| Value::Composite(column.map(|lane| $lane(lane).into()).into()));
                Arg::untyped(Data::Value(Value::Composite(columns.into())))
            }
        }
    )*};
}

matrices!(Literal::F32: Mat2 Mat3 Mat3A Mat4);
matrices!(Literal::F64: DMat2 DMat3 DMat4);
