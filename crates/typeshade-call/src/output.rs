//! What a call gives back.

use std::io::{self, Write};

use bytemuck::Pod;
use typeshade_ir::layout::Rules;
use typeshade_ir::{Literal, Scalar, Type};
use typeshade_runtime::encode;

use crate::aligned::Aligned;
use crate::{Canvas, Event, Race, Texture, Tier, Value};

/// The result of a call, and what happened on the way.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// The tier that was asked for, or the one that [`Tier::Auto`] chose. For a kernel function that
    /// is the GPU if any loop ran there.
    pub tier: Tier,
    /// The console events, unless the runtime has a sink.
    pub events: Vec<Event>,
    /// The number of events that were not kept.
    pub dropped: u64,
    /// The loops of a kernel function and its callees that were candidates for running in parallel.
    pub loops: Vec<LoopReport>,
    /// The data races, if the runtime is [finding](crate::Runtime::finding_races) those.
    pub races: Vec<Race>,
    pub(crate) result: Option<(Aligned, Type)>,
    pub(crate) pushed: Vec<(String, u32)>,
}

/// How a loop of a kernel function ran.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct LoopReport {
    /// Its file, if that is not the kernel function's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line on which it starts.
    pub line: u32,
    /// Whether its iterations are proved independent, and the numbers of this call bore that out (Rule 8.22).
    pub parallel: bool,
    /// Where it ran.
    pub tier: Tier,
}

/// The value in the bytes of a storage buffer, with only so many elements of an array without a length.
pub(crate) fn preview(bytes: &[u8], ty: &Type, elements: usize) -> Value {
    let most = match ty {
        Type::Array(array) if array.length.is_none() => {
            elements.saturating_mul(ty.stride(Rules::Storage) as usize)
        }
        _ => usize::MAX,
    };
    encode::to_host(&encode::read(&bytes[..most.min(bytes.len())], ty, Rules::Storage), ty)
}

impl Output {
    /// The bytes of the result, laid out as in a storage buffer; none if there is no result.
    pub fn result_bytes(&self) -> &[u8] {
        self.result.as_ref().map_or(&[], |(bytes, _)| bytes)
    }

    /// The type of the result, if there is one.
    pub fn result_type(&self) -> Option<&Type> {
        self.result.as_ref().map(|(_, ty)| ty)
    }

    /// Drops the result.
    pub fn forget_result(&mut self) {
        self.result = None;
    }

    /// The result as a Rust type with its layout, or `None` if the sizes differ. A `bool` is a `u32`.
    pub fn result<T: Pod>(&self) -> Option<T> {
        bytemuck::try_pod_read_unaligned(self.result_bytes()).ok()
    }

    /// The elements of an array result, or `None` if it does not divide into `T`.
    pub fn result_vec<T: Pod>(&self) -> Option<Vec<T>> {
        let bytes = self.result_bytes();
        (bytes.len().checked_rem(size_of::<T>())? == 0).then(|| bytemuck::pod_collect_to_vec(bytes))
    }

    /// The result in the form that events and JSON use.
    pub fn value(&self) -> Option<Value> {
        self.preview(usize::MAX)
    }

    /// The same, with only the first elements of an array without a length.
    pub fn preview(&self, elements: usize) -> Option<Value> {
        Some(preview(self.result_bytes(), self.result_type()?, elements))
    }

    /// Writes a line for each event with its tier, file, line and invocation, and a warning if any
    /// call of `entry` was dropped.
    pub fn write_events(&self, entry: &str, out: &mut impl Write) -> io::Result<()> {
        let tier = self.tier.processor();
        self.events.iter().try_for_each(|event| writeln!(out, "{tier} {event}"))?;
        self.write_dropped(entry, out)
    }

    /// Writes a warning if any `console` call of `entry` was dropped.
    pub fn write_dropped(&self, entry: &str, out: &mut impl Write) -> io::Result<()> {
        match self.dropped {
            0 => Ok(()),
            dropped => writeln!(out, "warning: {dropped} console calls of `{entry}` were dropped"),
        }
    }

    /// The length of a list, which is an array that a kernel function pushes to. After the trap of a
    /// full list, it is how far the call got in counting the room that it needs.
    pub fn pushed(&self, array: &str) -> Option<u32> {
        self.pushed.iter().find(|(name, _)| name == array).map(|(_, count)| *count)
    }
}

/// The picture of a draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// The width and height.
    pub size: [u32; 2],
    /// How many channels the entry returns. Those that it lacks are 0, with an alpha of 1.
    pub channels: usize,
    /// The colours as the entry returned them, row by row from the top. A discarded pixel is black.
    pub pixels: Vec<[f32; 4]>,
    /// If the entry returns integers, their exact values. `pixels` then has the nearest floats.
    pub integers: Option<Vec<[i64; 4]>>,
}

impl Image {
    /// The picture on a canvas that keeps every bit.
    pub(crate) fn of(mut canvas: Canvas, channels: usize) -> Image {
        let (size, texture) = (canvas.size(), canvas.take_target(0));
        let scalar = texture.as_ref().map_or(Scalar::F32, |it| it.format().layout().scalar());
        let bits: Vec<[u32; 4]> =
            bytemuck::cast_vec(texture.map(Texture::into_words).unwrap_or_default());
        if !scalar.is_integer() {
            return Image { size, channels, pixels: bytemuck::cast_vec(bits), integers: None };
        }
        let value = |bits: u32| Literal::from_bits(scalar, bits.into()).as_integer().unwrap_or(0);
        let integers: Vec<_> = bits.into_iter().map(|pixel| pixel.map(value)).collect();
        let pixels = integers.iter().map(|pixel| pixel.map(|value| value as f32)).collect();
        Image { size, channels, pixels, integers: Some(integers) }
    }

    /// The colours as an `rgba8unorm` target would hold them, with 0 to 1 spread over a byte.
    pub fn to_rgba8(&self) -> Vec<u8> {
        self.pixels.as_flattened().iter().map(|lane| (lane * 255.0 + 0.5) as u8).collect()
    }
}
