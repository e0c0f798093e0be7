//! Between the host's bytes and the device's: uniforms are padded (Rule 6.8), and unless the device
//! has doubles, each is a pair of `f32` (Rule 4.4), with the high halves of a vector before the low ones.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;
use typeshade_console::{join_double, split_double};
use typeshade_ir::layout::Rules;
use typeshade_ir::{Contents, Literal, Scalar, Type, Value};
use typeshade_passes::device::Doubles;
use typeshade_runtime::encode;

use crate::Gpu;

fn has_doubles(ty: &Type) -> bool {
    ty.contents().contains(Contents::F64)
}

impl Gpu {
    /// Whether a type has doubles that this device keeps as pairs.
    pub(crate) fn splits(&self, ty: &Type) -> bool {
        self.doubles() == Doubles::Pairs && has_doubles(ty)
    }

    /// The device's bytes for the host's.
    pub(crate) fn bytes_to_device<'a>(
        &self,
        bytes: &'a [u8],
        ty: &Type,
        rules: Rules,
    ) -> Cow<'a, [u8]> {
        match rules {
            Rules::Uniform => {
                self.value_to_device(&encode::read(bytes, ty, Rules::Storage), ty, rules).into()
            }
            Rules::Storage if self.splits(ty) => {
                let mut packed = bytes.to_vec();
                for_each_double(0..bytes.len(), ty, rules, &mut |at, lanes| {
                    split(&mut packed[at], lanes, stored_pair);
                });
                packed.into()
            }
            Rules::Storage => bytes.into(),
        }
    }

    pub(crate) fn value_to_device(&self, value: &Value, ty: &Type, rules: Rules) -> Vec<u8> {
        let mut bytes = vec![0; ty.layout(rules).size as usize];
        encode::write(&mut bytes, value, ty, rules);
        if self.splits(ty) {
            for_each_double(0..bytes.len(), ty, rules, &mut |at, lanes| {
                split(&mut bytes[at], lanes, split_double);
            });
        }
        bytes
    }

    /// The host's bytes for those of a storage buffer.
    pub(crate) fn bytes_to_host(&self, bytes: &[u8], ty: &Type) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        if self.splits(ty) {
            for_each_double(0..bytes.len(), ty, Rules::Storage, &mut |at, lanes| {
                join(&mut bytes[at], lanes, |_, pair| stored_double(pair));
            });
        }
        bytes
    }

    pub(crate) fn value_to_host(&self, bytes: &[u8], ty: &Type) -> Value {
        encode::read(&self.bytes_to_host(bytes, ty), ty, Rules::Storage)
    }
}

/// Joins the pairs of a buffer that was made from the host's bytes `before`. A double that the device
/// has not changed keeps all its 64 bits.
pub(crate) fn to_host_keeping(bytes: &mut [u8], before: &[u8], ty: &Type) {
    for_each_double(0..bytes.len(), ty, Rules::Storage, &mut |at, lanes| {
        let before = &before[at.clone()];
        join(&mut bytes[at], lanes, |lane, pair| {
            let old = double_at(before, lane);
            let is_unchanged = stored_pair(old).map(f32::to_bits) == pair.map(f32::to_bits);
            if is_unchanged { old } else { stored_double(pair) }
        });
    });
}

/// The pair for a double in storage. One beyond the range of `f32` acts as an infinity or a zero,
/// but its low half is a tiny mark of its own, so that a store of any other value shows as a change.
fn stored_pair(double: f64) -> [f32; 2] {
    let [high, low] = split_double(double);
    let mark = |bits: u32| (FxBuildHasher.hash_one(double.to_bits()) % (1 << bits)) as u32;
    match high {
        _ if high.is_infinite() && double.is_finite() => {
            [high, f32::from_bits(f32::MIN_POSITIVE.to_bits() | mark(23))]
        }
        0.0 if double != 0.0 => [high, f32::from_bits(1 + mark(12)).copysign(high)],
        _ => [high, low],
    }
}

/// The double that the device means by a pair in storage, without its mark.
fn stored_double([high, low]: [f32; 2]) -> f64 {
    if high == 0.0 && low.is_subnormal() { high.into() } else { join_double([high, low]) }
}

/// Visits the bytes of each scalar or vector of doubles, with its number of lanes.
fn for_each_double(
    Range { start, end }: Range<usize>,
    ty: &Type,
    rules: Rules,
    visit: &mut impl FnMut(Range<usize>, usize),
) {
    match (ty, ty.lanes()) {
        _ if !has_doubles(ty) => {}
        (_, Some((lanes, _))) => visit(start..start + ty.layout(rules).size as usize, lanes.into()),
        (Type::Struct(def), _) => {
            for (at, field) in def.offsets(rules).zip(&def.fields) {
                for_each_double(start + at as usize..end, &field.ty, rules, visit);
            }
        }
        _ => {
            let part = ty.part(0).unwrap_or(Type::Void);
            let stride = ty.stride(rules) as usize;
            for position in 0..encode::part_count(ty, end - start, rules) as usize {
                for_each_double(start + position * stride..end, &part, rules, visit);
            }
        }
    }
}

fn double_at(bytes: &[u8], lane: usize) -> f64 {
    encode::read_lane(&bytes[8 * lane..], Scalar::F64).to_f64()
}

fn split(bytes: &mut [u8], lanes: usize, pair_of: fn(f64) -> [f32; 2]) {
    let mut pairs = [[0.0; 2]; 4];
    for (lane, pair) in pairs.iter_mut().enumerate().take(lanes) {
        *pair = pair_of(double_at(bytes, lane));
    }
    for (half, plane) in bytes.chunks_mut(bytes.len() / 2).enumerate() {
        plane
            .chunks_mut(4)
            .zip(pairs)
            .for_each(|(lane, pair)| encode::write_lane(lane, Literal::F32(pair[half])));
    }
}

fn join(bytes: &mut [u8], lanes: usize, double_of: impl Fn(usize, [f32; 2]) -> f64) {
    let mut doubles = [0.0; 4];
    for (lane, double) in doubles.iter_mut().enumerate().take(lanes) {
        let half = |plane: usize| bytemuck::pod_read_unaligned(&bytes[plane + 4 * lane..][..4]);
        *double = double_of(lane, [half(0), half(bytes.len() / 2)]);
    }
    bytes
        .chunks_mut(8)
        .zip(doubles)
        .for_each(|(lane, double)| encode::write_lane(lane, Literal::F64(double)));
}
