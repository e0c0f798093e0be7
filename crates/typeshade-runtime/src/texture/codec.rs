//! What a texture format keeps of a texel (Rule 11.23).

use half::f16;
use typeshade_ir::eval::Primitive::*;
use typeshade_ir::eval::{Direct, Lanes, Machine, Operators, Primitive, narrow};
use typeshade_ir::{Channel, Literal, Narrow, Scalar};

use super::TextureFormat;

/// Converts between four lanes and the words of one format.
#[derive(Clone, Copy, Debug)]
pub struct Codec {
    channel: Channel,
    /// The lane of each channel, in memory order.
    lanes: &'static [usize],
    scalar: Scalar,
}

fn shift<M: Machine>(m: &mut M, op: Primitive, lane: M::Lane, count: u32) -> M::Lane {
    let count = m.constant(Literal::U32(count));
    m.apply(op, &[lane, count])
}

/// A number kept between two others. A NaN stays one.
fn between<M: Machine>(m: &mut M, lane: M::Lane, low: f64, high: f64) -> M::Lane {
    let [low, high] = [low, high].map(|limit| m.number(lane, limit));
    let raised = m.apply(Greatest, &[low, lane]);
    m.apply(Least, &[high, raised])
}

impl Codec {
    /// The codec of a format.
    pub fn of(format: TextureFormat) -> Codec {
        let layout = format.layout();
        Codec { channel: layout.channel(), lanes: layout.lanes(), scalar: layout.scalar() }
    }

    /// The bytes of a texel.
    pub fn size(self) -> usize {
        4 * self.words()
    }

    /// The bits of the lanes of the texel in [`Codec::size`] bytes.
    #[inline]
    pub fn decode(self, bytes: &[u8]) -> [u32; 4] {
        if self.size() == size_of::<[u32; 4]>() {
            return bytemuck::pod_read_unaligned(bytes);
        }
        let words = bytes.as_chunks().0.iter().map(|word| Literal::U32(u32::from_le_bytes(*word)));
        self.unpack(&mut Direct, &words.collect::<Lanes<_>>()).map(|lane| lane.bits() as u32)
    }

    /// The words that a store of four lanes with these bits leaves.
    pub(super) fn encode(self, texel: [u32; 4]) -> impl Iterator<Item = u32> {
        let lanes = texel.map(|bits| Literal::from_bits(self.scalar, bits.into()));
        self.pack(&mut Direct, &lanes).into_iter().map(|word| word.bits() as u32)
    }

    /// The words of a texel.
    pub(crate) fn words(self) -> usize {
        self.lanes.len() * self.bits() as usize / 32
    }

    fn bits(self) -> u32 {
        self.channel.bits().into()
    }

    /// The word that holds a channel, and the number of bits below it.
    fn place(self, channel: usize) -> (usize, u32) {
        let bit = channel as u32 * self.bits();
        (bit as usize / 32, bit % 32)
    }

    /// The lanes of the texel in some words.
    pub(crate) fn unpack<M: Machine>(self, m: &mut M, words: &[M::Lane]) -> [M::Lane; 4] {
        let channels = self.channels(m, words);
        self.texel(m, &channels)
    }

    /// The channels in some words, in memory order. A normalised one is not scaled yet, so that a
    /// filter can blend many texels and scale once.
    pub(super) fn channels<M: Machine>(self, m: &mut M, words: &[M::Lane]) -> Lanes<M::Lane> {
        let places = (0..self.lanes.len()).map(|channel| self.place(channel));
        places.map(|(word, below)| self.widen(m, words[word], below)).collect()
    }

    /// The lanes for what [`Codec::channels`] gave, or for a blend of such.
    pub(super) fn texel<M: Machine>(self, m: &mut M, channels: &[M::Lane]) -> [M::Lane; 4] {
        let mut texel =
            [0.0, 0.0, 0.0, 1.0].map(|it| m.constant(Literal::from_f64(self.scalar, it)));
        for (channel, (lane, value)) in self.lanes.iter().zip(channels).enumerate() {
            texel[*lane] = self.scale(m, *value, self.place(channel).1);
        }
        texel
    }

    /// The words that hold what the format can of four lanes.
    pub(crate) fn pack<M: Machine>(self, m: &mut M, texel: &[M::Lane]) -> Lanes<M::Lane> {
        let mut words = Lanes::from_elem(m.constant(Literal::U32(0)), self.words());
        for (channel, lane) in self.lanes.iter().enumerate() {
            let (word, below) = self.place(channel);
            let bits = self.narrow(m, texel[*lane]);
            let placed = shift(m, ShiftLeft, bits, below);
            words[word] = m.apply(Or, &[words[word], placed]);
        }
        words
    }

    /// The bits below an 8-bit fraction that stay there until it is scaled, which saves a shift.
    /// The highest byte must move, since a conversion from `i32` is the fast one.
    fn unshifted(self, below: u32) -> u32 {
        if self.channel == Channel::Unorm8 && below < 24 { below } else { 0 }
    }

    fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits())
    }

    fn widen<M: Machine>(self, m: &mut M, word: M::Lane, below: u32) -> M::Lane {
        let above = 32 - below - self.bits();
        let whole = match self.channel {
            Channel::Float32 => return m.apply(Bitcast(Scalar::F32), &[word]),
            Channel::Float16 => {
                let lowered = shift(m, ShiftRight, word, below);
                return narrow::from_bits(m, lowered, Narrow::F16);
            }
            Channel::Unorm8 | Channel::Unsigned(_) => {
                let unshifted = self.unshifted(below);
                let lowered = shift(m, ShiftRight, word, below - unshifted);
                let mask = self.mask() << unshifted;
                if above == 0 { lowered } else { m.with_number(And, lowered, mask.into()) }
            }
            Channel::Snorm8 | Channel::Signed(_) => {
                let signed = m.convert_lane(word, Scalar::I32);
                let raised = shift(m, ShiftLeft, signed, above);
                shift(m, ShiftRight, raised, above + below)
            }
        };
        let Some(steps) = self.channel.steps() else { return whole };
        let mut count = m.convert_lane(whole, Scalar::I32);
        if self.channel == Channel::Snorm8 {
            count = m.with_number(Greatest, count, (-steps).into());
        }
        m.convert_lane(count, Scalar::F32)
    }

    /// Divides a normalised channel by its steps. No single product gives the quotient's bits for
    /// every byte, but two do with these factors, and they are much faster than a division.
    fn scale<M: Machine>(self, m: &mut M, value: M::Lane, below: u32) -> M::Lane {
        let Some(steps) = self.channel.steps() else { return value };
        let factor = if self.channel == Channel::Unorm8 { 3.0 } else { 31.0 };
        let divisor = factor * steps * (1 << self.unshifted(below)) as f32;
        let product = m.with_number(Multiply, value, factor.into());
        m.with_number(Multiply, product, divisor.recip().into())
    }

    /// The nearest value that a channel holds, in the low bits of a `u32` whose rest is zero.
    fn narrow<M: Machine>(self, m: &mut M, lane: M::Lane) -> M::Lane {
        if self.bits() == 32 {
            return m.apply(Bitcast(Scalar::U32), &[lane]);
        }
        let bits = if let Some(steps) = self.channel.steps() {
            let least = if self.channel == Channel::Snorm8 { -1.0 } else { 0.0 };
            let fraction = between(m, lane, least, 1.0);
            let count = m.with_number(Multiply, fraction, steps.into());
            let rounded = m.apply(Round, &[count]);
            m.apply(Convert(Scalar::I32), &[rounded])
        } else if let Some((least, most)) = self.channel.range() {
            between(m, lane, least as f64, most as f64)
        } else {
            let magnitude = m.apply(Abs, &[lane]);
            let is_finite = m.with_number(Less, magnitude, f64::INFINITY);
            let clamped = between(m, lane, f16::MIN.into(), f16::MAX.into());
            let kept = m.apply(Select, &[is_finite, clamped, lane]);
            let half = narrow::fit(m, kept, Narrow::F16);
            narrow::to_bits(m, half, Narrow::F16)
        };
        let bits = m.convert_lane(bits, Scalar::U32);
        m.with_number(And, bits, self.mask().into())
    }
}
