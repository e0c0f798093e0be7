//! A value that both sides of a race take, and its form on each.

use std::borrow::Cow;

use bytemuck::{Pod, cast_slice, pod_read_unaligned};
use typeshade::ir::{Scalar, Type};
use typeshade::runtime::{Arg, Texture, TextureFormat};

#[derive(Clone)]
pub enum Argument {
    /// An `int` to a twin, and to us whichever type the parameter has.
    Whole(i32),
    Float(f32),
    Double(f64),
    Bytes(Vec<u8>),
    Ints(Vec<i32>),
    Words(Vec<u32>),
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
    /// A twin gets four bytes for each texel.
    Picture(Texture),
}

macro_rules! conversions {
    ($($variant:ident($rust:ty)),*) => {$(
        impl From<$rust> for Argument {
            fn from(value: $rust) -> Self {
                Argument::$variant(value)
            }
        }
    )*};
}

conversions! {
    Whole(i32), Float(f32), Double(f64),
    Bytes(Vec<u8>), Ints(Vec<i32>), Words(Vec<u32>), Floats(Vec<f32>), Doubles(Vec<f64>)
}

impl From<usize> for Argument {
    fn from(count: usize) -> Self {
        Argument::Whole(count as i32)
    }
}

impl Argument {
    /// A square texture with four bytes for each texel.
    pub fn picture(side: usize, rgba: &[u8]) -> Argument {
        Argument::Picture(Texture::new(
            TextureFormat::Rgba8Unorm,
            [side as u32, side as u32, 1],
            rgba,
        ))
    }

    /// As our input of a type takes it.
    pub fn lend(&mut self, ty: &Type, written: bool) -> Arg<'_> {
        fn slice<T: Pod>(elements: &mut [T], written: bool) -> Arg<'_> {
            if written { elements.into() } else { (&*elements).into() }
        }
        match self {
            Argument::Whole(whole) => match ty.scalar() {
                Some(Scalar::F32) => (*whole as f32).into(),
                _ => (*whole).into(),
            },
            Argument::Float(float) => (*float).into(),
            Argument::Double(double) => (*double).into(),
            Argument::Bytes(bytes) => slice(bytes, written),
            Argument::Ints(ints) => slice(ints, written),
            Argument::Words(words) => slice(words, written),
            Argument::Floats(floats) => slice(floats, written),
            Argument::Doubles(doubles) => slice(doubles, written),
            Argument::Picture(texture) => match written {
                true => texture.into(),
                false => (&*texture).into(),
            },
        }
    }

    /// The C type that a twin takes it by value in, unless it takes a pointer.
    pub fn scalar_in_c(&self) -> Option<&'static str> {
        match self {
            Argument::Whole(_) => Some("int"),
            Argument::Float(_) => Some("float"),
            Argument::Double(_) => Some("double"),
            _ => None,
        }
    }

    /// The name that NumPy has for the type of its numbers.
    pub fn number_type(&self) -> &'static str {
        match self {
            Argument::Whole(_) | Argument::Ints(_) => "int32",
            Argument::Words(_) => "uint32",
            Argument::Float(_) | Argument::Floats(_) => "float32",
            Argument::Double(_) | Argument::Doubles(_) => "float64",
            Argument::Bytes(_) | Argument::Picture(_) => "uint8",
        }
    }

    /// Whether it can be a `Resident`.
    pub fn is_array(&self) -> bool {
        self.scalar_in_c().is_none() && !matches!(self, Argument::Picture(_))
    }

    /// As it lies in a twin's memory.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(match self {
            Argument::Whole(whole) => bytemuck::bytes_of(whole),
            Argument::Float(float) => bytemuck::bytes_of(float),
            Argument::Double(double) => bytemuck::bytes_of(double),
            Argument::Bytes(bytes) => bytes,
            Argument::Ints(ints) => cast_slice(ints),
            Argument::Words(words) => cast_slice(words),
            Argument::Floats(floats) => cast_slice(floats),
            Argument::Doubles(doubles) => cast_slice(doubles),
            Argument::Picture(texture) => texture.bytes(),
        })
    }

    /// Takes the contents of another, and keeps its own memory.
    pub fn restore(&mut self, original: &Argument) {
        match (self, original) {
            (Argument::Ints(own), Argument::Ints(original)) => own.copy_from_slice(original),
            (Argument::Floats(own), Argument::Floats(original)) => own.copy_from_slice(original),
            (Argument::Doubles(own), Argument::Doubles(original)) => own.copy_from_slice(original),
            (own, original) => own.clone_from(original),
        }
    }

    /// How far two sides' [`Argument::bytes`] of it are apart, as a share of the first's Euclidean length.
    pub fn relative_distance(&self, own: &[u8], other: &[u8]) -> f64 {
        match self {
            Argument::Whole(_) | Argument::Ints(_) => relative_distance::<i32>(own, other),
            Argument::Words(_) => relative_distance::<u32>(own, other),
            Argument::Float(_) | Argument::Floats(_) => relative_distance::<f32>(own, other),
            Argument::Double(_) | Argument::Doubles(_) => relative_distance::<f64>(own, other),
            Argument::Bytes(_) | Argument::Picture(_) => relative_distance::<u8>(own, other),
        }
    }
}

/// It is NaN for an array of zeros, which would show nothing.
fn relative_distance<T: Pod + Into<f64>>(own: &[u8], other: &[u8]) -> f64 {
    let number = |bytes| pod_read_unaligned::<T>(bytes).into();
    let numbers = |bytes| <[u8]>::chunks_exact(bytes, size_of::<T>()).map(number);
    let mut distance = 0.0;
    let mut length = 0.0;
    for (own, other) in numbers(own).zip(numbers(other)) {
        distance += (own - other) * (own - other);
        length += own * own;
    }
    f64::sqrt(distance / length)
}
