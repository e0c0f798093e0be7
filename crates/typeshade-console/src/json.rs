//! The serialised form of values.

use serde::{Serialize, Serializer};

use crate::Value;

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Bool(value) => serializer.serialize_bool(*value),
            Value::I32(value) => serializer.serialize_i32(*value),
            Value::U32(value) => serializer.serialize_u32(*value),
            // From 2^24 up the fewest digits spell another whole number, so all are written.
            Value::F32(value) if value.abs() < 16_777_216.0 => serializer.serialize_f32(*value),
            Value::F32(value) if value.is_finite() => serializer.serialize_f64((*value).into()),
            Value::F64(value) if value.is_finite() => serializer.serialize_f64(*value),
            Value::F32(_) | Value::F64(_) => serializer.collect_str(self),
            Value::Undefined => serializer.serialize_none(),
            Value::Text(text) => serializer.serialize_str(text),
            Value::List(items) => serializer.collect_seq(items),
            Value::Struct(fields) => {
                serializer.collect_map(fields.iter().map(|(name, value)| (name, value)))
            }
        }
    }
}
