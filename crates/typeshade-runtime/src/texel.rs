//! What a texture format keeps of a texel (Rule 11.23).

use half::f16;
use typeshade_ir::{Channel, Literal, TexelFormat};

/// Converts between the bits of four lanes and the channels of one format.
#[derive(Clone, Copy, Debug)]
pub struct Codec {
    channel: Channel,
    /// The lane of each channel, in memory order.
    lanes: &'static [usize],
    /// What a load gives for the channels that the format lacks.
    missing: [u32; 4],
}

impl Codec {
    /// The codec of a format.
    pub fn of(format: TexelFormat) -> Codec {
        let one = Literal::from_f64(format.scalar(), 1.0).bits() as u32;
        Codec { channel: format.channel(), lanes: format.lanes(), missing: [0, 0, 0, one] }
    }

    /// The bytes of a texel.
    pub fn size(self) -> usize {
        self.channel_size() * self.lanes.len()
    }

    /// Whether it keeps every texel as it is.
    pub fn is_lossless(self) -> bool {
        self.size() == size_of::<[u32; 4]>()
    }

    /// What a load gives after a store of `texel`.
    #[inline]
    pub fn convert(self, texel: [u32; 4]) -> [u32; 4] {
        let mut kept = self.missing;
        for &lane in self.lanes {
            kept[lane] = self.widen(self.narrow(texel[lane]));
        }
        kept
    }

    /// Appends the bytes of a texel.
    pub fn encode(self, texel: [u32; 4], bytes: &mut Vec<u8>) {
        for &lane in self.lanes {
            bytes.extend(&self.narrow(texel[lane]).to_le_bytes()[..self.channel_size()]);
        }
    }

    /// The texel in [`Codec::size`] bytes.
    #[inline]
    pub fn decode(self, bytes: &[u8]) -> [u32; 4] {
        if self.is_lossless() {
            return bytemuck::pod_read_unaligned(bytes);
        }
        let mut texel = self.missing;
        for (&lane, channel) in self.lanes.iter().zip(bytes.chunks(self.channel_size())) {
            let stored = channel.iter().rev().fold(0, |bits, byte| bits << 8 | u32::from(*byte));
            texel[lane] = self.widen(stored);
        }
        texel
    }

    fn channel_size(self) -> usize {
        usize::from(self.channel.bits() / 8)
    }

    /// The nearest value that a channel holds, in the low bits.
    #[inline]
    fn narrow(self, lane: u32) -> u32 {
        let float = f32::from_bits(lane);
        let steps = |low| (float.clamp(low, 1.0) * self.steps()).round_ties_even() as i32 as u32;
        let clamped = |value: i64| {
            self.channel.range().map_or(value, |(low, high)| value.clamp(low, high)) as u32
        };
        match self.channel {
            Channel::Unorm8 => steps(0.0),
            Channel::Snorm8 => steps(-1.0),
            Channel::Unsigned(_) => clamped(lane.into()),
            Channel::Signed(_) => clamped(lane.cast_signed().into()),
            Channel::Float16 if float.is_finite() => {
                f16::from_f32(float).clamp(f16::MIN, f16::MAX).to_bits().into()
            }
            Channel::Float16 => f16::from_f32(float).to_bits().into(),
            Channel::Float32 => lane,
        }
    }

    #[inline]
    fn widen(self, stored: u32) -> u32 {
        match self.channel {
            Channel::Unorm8 => (f32::from(stored as u8) / self.steps()).to_bits(),
            Channel::Snorm8 => (f32::from(stored as i8) / self.steps()).max(-1.0).to_bits(),
            Channel::Signed(bits) => ((stored << (32 - bits)) as i32 >> (32 - bits)) as u32,
            Channel::Float16 => f16::from_bits(stored as u16).to_f32().to_bits(),
            Channel::Unsigned(_) | Channel::Float32 => stored,
        }
    }

    fn steps(self) -> f32 {
        self.channel.steps().unwrap_or(1.0)
    }
}
