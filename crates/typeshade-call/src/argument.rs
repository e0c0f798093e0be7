//! What a host passes for one input, and whether it fits.

use std::any::TypeId;

use bytemuck::Pod;
use half::f16;
use typeshade_ir::layout::Rules;
use typeshade_ir::{Contents, Literal, Narrow, Scalar, Type, Value};
use typeshade_runtime::encode;

use crate::aligned::Aligned;
use crate::host::Host;
use crate::resident::Shared;
use crate::{Input, InputKind, Resident, ResidentTexture, Sampler, Texture};

/// An argument, binding or override. Scalars, slices, [`Resident`] arrays, textures and samplers
/// convert into it.
///
/// Memory is laid out as in a storage buffer (Rule 6.8), for uniforms too, with native doubles and
/// four bytes for a `bool`. The CPU tiers use it in place.
#[derive(Debug)]
pub struct Arg<'a> {
    pub(crate) data: Data<'a>,
    /// The size of the host's element type, and its lane type if it is a plain number.
    element: (usize, Option<Scalar>),
    /// How many of its elements are in use, if it is a [`List`].
    pub(crate) length: Option<usize>,
}

/// An array of which only the first elements are in use (Rule 8.23). A kernel function sees just
/// those, and pushes after them. Without this, an array that is pushed to starts empty.
///
/// ```
/// use typeshade::runtime::{List, Runtime, Tier};
///
/// let source = r#""use typeshade";
///     export function keepPositive(xs: array<f32>, kept: array<f32>) {
///       for (const x of xs) if (x > 0) kept.push(x);
///     }"#;
/// let program = typeshade::compile(source, &Default::default())?;
/// let runtime = Runtime::new(Tier::Auto);
///
/// let mut kept: Vec<f32> = Vec::new();
/// for batch in [[1.0f32, -2.0], [3.0, 4.0]] {
///     let call = runtime.call(&program, "keepPositive").arg("xs", &batch);
///     call.arg("kept", List::continuing(&mut kept)).run()?;
/// }
/// assert_eq!(kept, [1.0, 3.0, 4.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct List<A> {
    elements: A,
    length: usize,
}

impl<A> List<A> {
    /// The first `length` elements of a slice, a `Vec` or a [`Resident`].
    pub fn new(elements: A, length: usize) -> List<A> {
        List { elements, length }
    }
}

impl<'a, T> List<&'a mut Vec<T>> {
    /// All the elements of a `Vec`.
    pub fn continuing(elements: &'a mut Vec<T>) -> Self {
        List { length: elements.len(), elements }
    }
}

impl<'a, A: Into<Arg<'a>>> From<List<A>> for Arg<'a> {
    fn from(list: List<A>) -> Self {
        Arg { length: Some(list.length), ..list.elements.into() }
    }
}

#[derive(Debug)]
pub(crate) enum Data<'a> {
    Value(Value),
    Host(Host<'a>),
    Resident(&'a Shared),
    ResidentTexture(&'a Shared),
}

fn element<T: Pod>() -> (usize, Option<Scalar>) {
    let numbers = [
        (TypeId::of::<f32>(), Scalar::F32),
        (TypeId::of::<f64>(), Scalar::F64),
        (TypeId::of::<i32>(), Scalar::I32),
        (TypeId::of::<u32>(), Scalar::U32),
        // A `u8` is not among these, since bytes may stand for any type.
        (TypeId::of::<i8>(), Scalar::Narrow(Narrow::I8)),
        (TypeId::of::<u16>(), Scalar::Narrow(Narrow::U16)),
        (TypeId::of::<i16>(), Scalar::Narrow(Narrow::I16)),
        (TypeId::of::<f16>(), Scalar::F16),
    ];
    let scalar = numbers.iter().find(|(id, _)| *id == TypeId::of::<T>()).map(|(_, scalar)| *scalar);
    (size_of::<T>(), scalar)
}

impl<'a> Arg<'a> {
    /// One value of a Rust type with the input's layout.
    pub fn of<T: Pod>(value: &'a T) -> Arg<'a> {
        Arg::untyped(Data::Host(Host::Shared(bytemuck::bytes_of(value))))
    }

    /// One value that the call may change.
    pub fn of_mut<T: Pod>(value: &'a mut T) -> Arg<'a> {
        Arg::untyped(Data::Host(Host::Exclusive(bytemuck::bytes_of_mut(value))))
    }

    pub(crate) fn untyped(data: Data<'a>) -> Arg<'a> {
        Arg { data, element: (1, None), length: None }
    }

    fn of_elements<T: Pod>(data: Data<'a>) -> Arg<'a> {
        Arg { data, element: element::<T>(), length: None }
    }

    /// A host's 16-bit indices as 32-bit ones. In a strip the greatest stays the greatest.
    pub(crate) fn widen_indices(&mut self, is_strip: bool) {
        let (Data::Host(host), (_, Some(Scalar::Narrow(Narrow::U16)))) = (&self.data, self.element)
        else {
            return;
        };
        let narrow: &[u16] = bytemuck::cast_slice(host.bytes().unwrap_or_default());
        let wide =
            Vec::from_iter(narrow.iter().map(|index| {
                if is_strip && *index == u16::MAX { u32::MAX } else { (*index).into() }
            }));
        self.data = Data::Host(Host::Owned(Aligned::copy_of(bytemuck::cast_slice(&wide))));
        self.element = element::<u32>();
    }

    /// Says what, if anything, keeps it from being passed for an input.
    pub(crate) fn check(&self, input: &Input) -> Result<(), String> {
        let ty = &input.ty;
        let expected = |found: &str| Err(format!("expected {ty}, but this is {found}"));
        let lent = |mutably: bool| match input.written && !mutably {
            true => Err("it is written, so it must be lent mutably".to_owned()),
            false => Ok(()),
        };
        match (&self.data, ty) {
            (Data::Host(Host::Sampler(_)), Type::Sampler { .. }) => Ok(()),
            (Data::Host(host), Type::Texture(wanted)) => {
                let Some(texture) = host.texture() else { return expected("no texture") };
                texture.check(*wanted).and(lent(matches!(host, Host::TextureMut(_))))
            }
            (Data::ResidentTexture(shared), Type::Texture(wanted)) => {
                let kept = shared.lock();
                let Some(texture) = kept.memory.host.texture() else {
                    return expected("no texture");
                };
                texture.check(*wanted)?;
                match wanted
                    .format()
                    .filter(|declared| input.written && *declared != texture.format().layout())
                {
                    Some(_) => {
                        expected(&format!("a resident texture of {}", texture.format().name()))
                    }
                    None => Ok(()),
                }
            }
            (Data::ResidentTexture(_), _) => expected("a texture"),
            (_, Type::Sampler { .. } | Type::Texture(_)) => expected("no such handle"),
            (Data::Value(value), _) if !encode::has_type(value, ty) => {
                expected(value.literal().map_or("another composite", |lane| lane.scalar().name()))
            }
            (Data::Value(value), _) => {
                let is_override = input.kind == InputKind::Override;
                match is_override && value.any_lane(|lane| !lane.to_f64().is_finite()) {
                    true => Err("an override must be finite".to_owned()),
                    false => lent(false),
                }
            }
            (Data::Resident(_), _) if ty.is_value() && input.kind != InputKind::Binding => {
                expected("a resident array")
            }
            (Data::Resident(shared), _) => self.check_layout(shared.size, ty),
            (Data::Host(host), _) => {
                let Some(bytes) = host.bytes() else { return expected("a texture or sampler") };
                if !encode::is_aligned(bytes, ty) {
                    return Err("its bytes must be aligned to 4".to_owned());
                }
                let is_mutable = matches!(host, Host::Exclusive(_) | Host::Growable(_));
                self.check_layout(bytes.len(), ty).and(lent(is_mutable))
            }
        }
    }

    fn check_layout(&self, size: usize, ty: &Type) -> Result<(), String> {
        let stride = ty.stride(Rules::Storage) as usize;
        match (self.element, innermost(ty)) {
            ((_, Some(given)), Some(lane))
                if given != lane && (given, lane) != (Scalar::U32, Scalar::Bool) =>
            {
                return Err(format!("expected {ty}, but the elements are {}", given.name()));
            }
            ((given, None), _) if given > 1 && matches!(ty, Type::Array(_)) && given != stride => {
                return Err(format!(
                    "an element of {ty} takes {stride} bytes, but these take {given}"
                ));
            }
            _ => {}
        }
        match self.length {
            Some(_) if !matches!(ty, Type::Array(array) if array.length.is_none()) => {
                return Err(format!("expected {ty}, but this is a list"));
            }
            Some(length) if length > size / stride => {
                return Err(format!(
                    "a list of {length} does not fit its {} elements",
                    size / stride
                ));
            }
            _ => {}
        }
        let fixed = ty.layout(Rules::Storage).size as usize;
        match encode::unsized_tail(ty, Rules::Storage) {
            Some((start, stride))
                if size.checked_sub(start).is_none_or(|rest| rest % stride != 0) =>
            {
                Err(format!(
                    "{size} bytes are no whole number of the {stride}-byte elements of {ty}"
                ))
            }
            None if size != fixed
                && size != fixed.next_multiple_of(ty.layout(Rules::Storage).align as usize) =>
            {
                Err(format!("{ty} takes {fixed} bytes, but this has {size}"))
            }
            _ => Ok(()),
        }
    }
}

/// The one lane type of everything but a struct.
pub fn innermost(ty: &Type) -> Option<Scalar> {
    match ty {
        Type::Array(array) => innermost(&array.element),
        Type::Atomic(scalar) => Some(*scalar),
        _ => ty.scalar().filter(|_| !ty.contents().contains(Contents::HANDLE)),
    }
}

macro_rules! scalars {
    ($($rust:ty => $literal:expr,)*) => {$(
        impl From<$rust> for Arg<'_> {
            fn from(value: $rust) -> Self {
                Arg::untyped(Data::Value($literal(value).into()))
            }
        }

        /// A vector, or an array of scalars.
        impl<const N: usize> From<[$rust; N]> for Arg<'_> {
            fn from(lanes: [$rust; N]) -> Self {
                let lanes = lanes.map(|lane| $literal(lane).into());
                Arg::untyped(Data::Value(Value::Composite(lanes.into())))
            }
        }
    )*};
}

scalars! {
    bool => Literal::Bool,
    i32 => Literal::I32,
    u32 => Literal::U32,
    f16 => half_literal,
    f32 => Literal::F32,
    f64 => Literal::F64,
}

fn half_literal(half: f16) -> Literal {
    Literal::Narrow(Narrow::F16, half.to_bits())
}

impl<'a, T: Pod> From<&'a [T]> for Arg<'a> {
    fn from(elements: &'a [T]) -> Self {
        Arg::of_elements::<T>(Data::Host(Host::Shared(bytemuck::cast_slice(elements))))
    }
}

impl<'a, T: Pod> From<&'a mut [T]> for Arg<'a> {
    fn from(elements: &'a mut [T]) -> Self {
        let bytes = bytemuck::cast_slice_mut(elements);
        Arg::of_elements::<T>(Data::Host(Host::Exclusive(bytes)))
    }
}

impl<'a, T: Pod> From<&'a Vec<T>> for Arg<'a> {
    fn from(elements: &'a Vec<T>) -> Self {
        elements.as_slice().into()
    }
}

/// If it is pushed to, it grows as needed, and comes back as long as its list.
impl<'a, T: Pod + Send + Sync> From<&'a mut Vec<T>> for Arg<'a> {
    fn from(elements: &'a mut Vec<T>) -> Self {
        Arg::of_elements::<T>(Data::Host(Host::Growable(elements)))
    }
}

impl<'a, T: Pod, const N: usize> From<&'a [T; N]> for Arg<'a> {
    fn from(elements: &'a [T; N]) -> Self {
        elements.as_slice().into()
    }
}

impl<'a, T: Pod, const N: usize> From<&'a mut [T; N]> for Arg<'a> {
    fn from(elements: &'a mut [T; N]) -> Self {
        elements.as_mut_slice().into()
    }
}

impl<'a, T: Pod> From<&'a Resident<T>> for Arg<'a> {
    fn from(array: &'a Resident<T>) -> Self {
        Arg::of_elements::<T>(Data::Resident(array.shared()))
    }
}

impl<'a> From<&'a Texture> for Arg<'a> {
    fn from(texture: &'a Texture) -> Self {
        Arg::untyped(Data::Host(Host::Texture(texture)))
    }
}

impl<'a> From<&'a mut Texture> for Arg<'a> {
    fn from(texture: &'a mut Texture) -> Self {
        Arg::untyped(Data::Host(Host::TextureMut(texture)))
    }
}

impl<'a> From<&'a ResidentTexture> for Arg<'a> {
    fn from(texture: &'a ResidentTexture) -> Self {
        Arg::untyped(Data::ResidentTexture(&texture.0))
    }
}

impl From<Sampler> for Arg<'_> {
    fn from(sampler: Sampler) -> Self {
        Arg::untyped(Data::Host(Host::Sampler(sampler)))
    }
}
