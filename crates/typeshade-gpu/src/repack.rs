//! Between the host's bytes and the device's: uniforms are padded (Rule 6.8), and a double is a pair
//! of `f32` (Rule 4.4), with the high halves of a vector before the low ones.

use std::borrow::Cow;

use typeshade_console::{join_double, split_double};
use typeshade_ir::layout::Rules;
use typeshade_ir::{Contents, Literal, Scalar, Type, Value};
use typeshade_runtime::encode;

pub(crate) fn has_doubles(ty: &Type) -> bool {
    ty.contents().contains(Contents::F64)
}

/// The device's bytes for the host's.
pub(crate) fn to_device<'a>(bytes: &'a [u8], ty: &Type, rules: Rules) -> Cow<'a, [u8]> {
    match rules {
        Rules::Uniform => {
            value_to_device(&encode::read(bytes, ty, Rules::Storage), ty, rules).into()
        }
        Rules::Storage if has_doubles(ty) => {
            let mut bytes = bytes.to_vec();
            for_each_double(&mut bytes, ty, rules, split);
            bytes.into()
        }
        Rules::Storage => bytes.into(),
    }
}

pub(crate) fn value_to_device(value: &Value, ty: &Type, rules: Rules) -> Vec<u8> {
    let mut bytes = vec![0; ty.layout(rules).size as usize];
    encode::write(&mut bytes, value, ty, rules);
    for_each_double(&mut bytes, ty, rules, split);
    bytes
}

/// Turns the bytes of a storage buffer into the host's.
pub(crate) fn to_host(bytes: &mut [u8], ty: &Type) {
    for_each_double(bytes, ty, Rules::Storage, join);
}

pub(crate) fn value_to_host(bytes: &[u8], ty: &Type) -> Value {
    let mut bytes = bytes.to_vec();
    to_host(&mut bytes, ty);
    encode::read(&bytes, ty, Rules::Storage)
}

/// Converts each scalar or vector of doubles, given exactly its bytes and its number of lanes.
fn for_each_double(bytes: &mut [u8], ty: &Type, rules: Rules, convert: fn(&mut [u8], usize)) {
    match (ty, ty.lanes()) {
        _ if !has_doubles(ty) => {}
        (_, Some((lanes, _))) => {
            convert(&mut bytes[..ty.layout(rules).size as usize], lanes.into())
        }
        (Type::Struct(def), _) => {
            for (at, field) in def.offsets(rules).zip(&def.fields) {
                for_each_double(&mut bytes[at as usize..], &field.ty, rules, convert);
            }
        }
        _ => {
            let (count, part) =
                (encode::part_count(ty, bytes.len(), rules), ty.part(0).unwrap_or(Type::Void));
            let parts = bytes.chunks_mut(ty.stride(rules) as usize).take(count as usize);
            parts.for_each(|bytes| for_each_double(bytes, &part, rules, convert));
        }
    }
}

fn split(bytes: &mut [u8], lanes: usize) {
    let mut pairs = [[0.0; 2]; 4];
    for (lane, pair) in pairs.iter_mut().enumerate().take(lanes) {
        *pair = split_double(encode::read_lane(&bytes[8 * lane..], Scalar::F64).to_f64());
    }
    for (half, plane) in bytes.chunks_mut(bytes.len() / 2).enumerate() {
        plane
            .chunks_mut(4)
            .zip(pairs)
            .for_each(|(lane, pair)| encode::write_lane(lane, Literal::F32(pair[half])));
    }
}

fn join(bytes: &mut [u8], lanes: usize) {
    let mut doubles = [0.0; 4];
    for (lane, double) in doubles.iter_mut().enumerate().take(lanes) {
        let half = |plane: usize| bytemuck::pod_read_unaligned(&bytes[plane + 4 * lane..][..4]);
        *double = join_double([half(0), half(bytes.len() / 2)]);
    }
    bytes
        .chunks_mut(8)
        .zip(doubles)
        .for_each(|(lane, double)| encode::write_lane(lane, Literal::F64(double)));
}
