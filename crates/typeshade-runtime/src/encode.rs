//! Values to and from bytes (Rule 6.8), and into the form that a host sees.
//!
//! An `f64` is a native double here. An unsized array has as many elements as its value holds, or
//! as fit in the bytes.

use typeshade_console::Value as HostValue;
use typeshade_ir::layout::Rules;
use typeshade_ir::{Literal, Scalar, Type, Value};

/// The offset and element stride of the unsized array that a type is or ends with.
pub fn unsized_tail(ty: &Type, rules: Rules) -> Option<(usize, usize)> {
    match ty {
        Type::Array(array) if array.length.is_none() => Some((0, ty.stride(rules) as usize)),
        Type::Struct(def) => {
            let (offset, stride) = unsized_tail(&def.fields.last()?.ty, rules)?;
            Some((def.offsets(rules).last()? as usize + offset, stride))
        }
        _ => None,
    }
}

/// The number of parts of a value that starts `room` bytes before the end of its buffer.
pub fn part_count(ty: &Type, room: usize, rules: Rules) -> u32 {
    let fitting = || room.checked_div(ty.stride(rules) as usize).unwrap_or(0);
    ty.part_count().unwrap_or_else(|| u32::try_from(fitting()).unwrap_or(u32::MAX))
}

/// Visits the offset and type of each of a value's `count` parts.
fn for_each_part(ty: &Type, count: u32, rules: Rules, mut visit: impl FnMut(usize, &Type)) {
    if let Type::Struct(def) = ty {
        def.offsets(rules).zip(&def.fields).for_each(|(at, field)| visit(at as usize, &field.ty));
    } else if let Some(part) = ty.part(0) {
        let stride = ty.stride(rules) as usize;
        (0..count as usize).for_each(|index| visit(index * stride, &part));
    }
}

/// Visits the offset and type of each lane of the value that lies from `start`, in memory order.
/// `end` bounds an unsized array.
pub fn for_each_lane(
    ty: &Type,
    (start, end): (usize, usize),
    rules: Rules,
    visit: &mut impl FnMut(usize, Scalar),
) {
    if let Type::Scalar(scalar) | Type::Atomic(scalar) = ty {
        return visit(start, *scalar);
    }
    let count = part_count(ty, end.saturating_sub(start), rules);
    for_each_part(ty, count, rules, |at, part| {
        for_each_lane(part, (start + at, end), rules, visit)
    });
}

/// Reads the lane at the start of `bytes`.
#[inline]
pub fn read_lane(bytes: &[u8], scalar: Scalar) -> Literal {
    let bits = match scalar {
        Scalar::F64 => bytemuck::pod_read_unaligned(&bytes[..8]),
        Scalar::Narrow(narrow) if narrow.size() == 1 => bytes[0].into(),
        Scalar::Narrow(_) => bytemuck::pod_read_unaligned::<u16>(&bytes[..2]).into(),
        _ => bytemuck::pod_read_unaligned::<u32>(&bytes[..4]).into(),
    };
    Literal::from_bits(scalar, bits)
}

/// Writes a lane at the start of `bytes`.
#[inline]
pub fn write_lane(bytes: &mut [u8], lane: Literal) {
    match lane {
        Literal::F64(double) => bytes[..8].copy_from_slice(&double.to_ne_bytes()),
        Literal::Narrow(narrow, bits) if narrow.size() == 1 => bytes[0] = bits as u8,
        Literal::Narrow(_, bits) => bytes[..2].copy_from_slice(&bits.to_ne_bytes()),
        _ => bytes[..4].copy_from_slice(&(lane.bits() as u32).to_ne_bytes()),
    }
}

/// Reads a value.
///
/// # Panics
///
/// If the bytes are too few.
pub fn read(bytes: &[u8], ty: &Type, rules: Rules) -> Value {
    if let Type::Scalar(scalar) | Type::Atomic(scalar) = ty {
        return read_lane(bytes, *scalar).into();
    }
    let count = part_count(ty, bytes.len(), rules);
    let mut parts = Vec::with_capacity(count as usize);
    for_each_part(ty, count, rules, |at, part| parts.push(read(&bytes[at..], part, rules)));
    Value::Composite(parts)
}

/// Writes a value, leaving its padding alone.
///
/// # Panics
///
/// If the bytes are too few, or the value is not of the type.
pub fn write(bytes: &mut [u8], value: &Value, ty: &Type, rules: Rules) {
    match value {
        Value::Scalar(lane) => write_lane(bytes, *lane),
        Value::Composite(parts) => {
            let mut values = parts.iter();
            for_each_part(ty, parts.len() as u32, rules, |at, part| {
                write(&mut bytes[at..], values.next().expect("a value for each part"), part, rules);
            });
        }
    }
}

/// Whether bytes lie where a binding of a type may: at a whole word, unless it needs less.
pub fn is_aligned(bytes: &[u8], ty: &Type) -> bool {
    bytes.is_empty()
        || ty.layout(Rules::Storage).align < 4
        || bytes.as_ptr().cast::<u32>().is_aligned()
}

/// The number of bytes that a value takes.
pub fn size_of(value: &Value, ty: &Type, rules: Rules) -> usize {
    match unsized_tail(ty, rules) {
        Some((offset, stride)) => {
            let mut tail = value;
            let mut tail_ty = ty;
            while let (Type::Struct(def), Some(last)) = (tail_ty, tail.parts().last()) {
                tail = last;
                tail_ty = &def.fields[def.fields.len() - 1].ty;
            }
            offset + stride * tail.parts().len()
        }
        None => ty.layout(rules).size as usize,
    }
}

/// The bytes of a value as words, so that they are aligned as a binding must be.
pub fn to_words(value: &Value, ty: &Type, rules: Rules) -> Vec<u32> {
    let mut words = vec![0; size_of(value, ty, rules).div_ceil(4)];
    write(bytemuck::cast_slice_mut(&mut words), value, ty, rules);
    words
}

/// Whether a value has a type.
pub fn has_type(value: &Value, ty: &Type) -> bool {
    match (value, ty) {
        (Value::Scalar(lane), Type::Scalar(scalar) | Type::Atomic(scalar)) => {
            lane.scalar() == *scalar
        }
        (Value::Composite(parts), Type::Array(array)) if array.length.is_none() => {
            parts.iter().all(|part| has_type(part, &array.element))
        }
        (Value::Composite(parts), _) => {
            ty.part_count() == Some(parts.len() as u32)
                && parts.iter().zip(ty.parts()).all(|(part, ty)| has_type(part, &ty))
        }
        _ => false,
    }
}

/// A value as a host sees it: a matrix is one flat list, and a struct has its field names.
pub fn to_host(value: &Value, ty: &Type) -> HostValue {
    match (value, ty) {
        (Value::Scalar(lane), _) => match *lane {
            Literal::Bool(value) => HostValue::Bool(value),
            Literal::I32(value) => HostValue::I32(value),
            Literal::U32(value) => HostValue::U32(value),
            Literal::F32(value) => HostValue::F32(value),
            Literal::F64(value) => HostValue::F64(value),
            Literal::Narrow(..) => to_host(&lane.wide().into(), ty),
        },
        (Value::Composite(parts), _) if let Some(wrapper) = ty.wrapper() => wrapper
            .shown(parts.iter().zip(ty.parts()).map(|(part, ty)| to_host(part, &ty)).collect()),
        (Value::Composite(parts), Type::Struct(def)) => {
            let fields = def.fields.iter().zip(parts);
            let named =
                fields.map(|(field, part)| (field.name.as_str().into(), to_host(part, &field.ty)));
            HostValue::Struct(named.collect())
        }
        (Value::Composite(parts), Type::Array(array)) => {
            HostValue::List(parts.iter().map(|part| to_host(part, &array.element)).collect())
        }
        _ => {
            let mut lanes = Vec::new();
            value.for_each_lane(&mut |lane| lanes.push(to_host(&lane.into(), ty)));
            HostValue::List(lanes)
        }
    }
}
