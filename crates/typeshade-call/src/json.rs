//! Inputs and outputs as JSON.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value as Json;
use typeshade_ir::layout::Rules;
use typeshade_ir::{
    Literal, Name, OrderedMap, Scalar, StructType, TextureClass, TextureType, Type, Wrapper,
};
use typeshade_runtime::encode;

use crate::aligned::Aligned;
use crate::argument::Data;
use crate::call::unknown_input;
use crate::host::Host;
use crate::output::preview;
use crate::{
    Address, Arg, Call, CallError, Callable, Compare, Filter, Output, Runtime, Sampler, Texture,
    TextureFormat,
};

/// The most bytes in one input.
const SIZE_LIMIT: usize = if usize::BITS > 32 { 1 << 31 } else { (1 << 31) - 4 };

/// Inputs read from one JSON object, keyed by source names. Calls change them in place, so several
/// calls can work on the same buffers.
///
/// A scalar is a number or a boolean, or `"NaN"`, `"Infinity"` or `"-Infinity"`. A vector or an array
/// is a list, a matrix one flat column-major list, and a struct an object. Any array may be
/// `{"zeros": N}`, and one without a size may be a [`crate::List`] with room to grow:
/// `{"list": [1, 2], "capacity": N}`. A texture is `{"size": [w, h], "texels": [[r, g, b, a], ...]}`, and a sampler
/// `{"filter": "nearest", "address": "repeat", "compare": "less"}`.
///
/// It serialises as the object of the outputs: each written parameter and `read_write` binding.
#[derive(Clone, Debug, Default)]
pub struct JsonInputs(OrderedMap<Name, Held>);

#[derive(Clone, Debug)]
struct Held {
    ty: Type,
    contents: Contents,
    is_output: bool,
    is_hidden: bool,
    /// Whether it is a field of a parameter, which JSON shows inside that.
    is_field: bool,
    /// The elements in use, if it is a list.
    length: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Contents {
    Bytes(Aligned),
    Texture(Texture),
    Sampler(Sampler),
}

impl Contents {
    pub fn read(json: &Json, ty: &Type) -> Result<Contents, Fault> {
        match ty {
            Type::Texture(texture) => read_texture(json, *texture).map(Contents::Texture),
            Type::Sampler { .. } => read_sampler(json).map(Contents::Sampler),
            _ if json["list"].is_array() && matches!(ty, Type::Array(_)) => read_list(json, ty),
            _ => read_bytes(json, ty).map(Contents::Bytes),
        }
    }

    pub fn lend(&mut self, grows: bool) -> Arg<'_> {
        Arg::untyped(Data::Host(match self {
            Contents::Bytes(bytes) => match grows {
                true => Host::Growable(bytes),
                false => Host::Exclusive(bytes),
            },
            Contents::Texture(texture) => Host::TextureMut(texture),
            Contents::Sampler(sampler) => Host::Sampler(*sampler),
        }))
    }
}

impl JsonInputs {
    /// Reads the inputs of some callables. What is missing is reported by the call that needs it.
    pub fn parse(callables: &[Callable], json: &Json) -> Result<JsonInputs, CallError> {
        let Json::Object(object) = json else {
            let problem =
                format!("expected an object keyed by input names, but found {}", describe(json));
            return Err(CallError::input("(the whole input)", problem));
        };
        let mut inputs = JsonInputs::default();
        let is_owner = |name: &str| {
            callables.iter().flat_map(Callable::inputs).any(|input| input.owner() == Some(name))
        };
        let entries = object.iter().flat_map(|(name, json)| {
            match json.as_object().filter(|_| is_owner(name)) {
                Some(fields) => {
                    fields.iter().map(|(field, json)| (format!("{name}.{field}"), json)).collect()
                }
                None => vec![(name.clone(), json)],
            }
        });
        for (name, json) in entries {
            let name = &name;
            inputs.insert(callables, name, |ty| Contents::read(json, ty))?;
            if let Some(held @ Held { ty: Type::Array(_), .. }) = inputs.0.get_mut(name.as_str()) {
                held.length = json["list"].as_array().map(Vec::len);
            }
        }
        Ok(inputs)
    }

    /// Adds a texture that does not come from JSON. `make` is given the input's type, and may say
    /// why it has no texture for that.
    pub fn insert_texture(
        &mut self,
        callables: &[Callable],
        name: &str,
        make: impl FnOnce(TextureType) -> Result<Texture, String>,
    ) -> Result<(), CallError> {
        self.insert(callables, name, |ty| match ty {
            Type::Texture(texture) => make(*texture).map(Contents::Texture).map_err(Fault::new),
            _ => Err(Fault::new(format!("expected {ty}, but this is a texture"))),
        })
    }

    /// Adds an input of so many zero bytes, for [`JsonInputs::bytes_mut`] to fill.
    pub fn insert_zeros(
        &mut self,
        callables: &[Callable],
        name: &str,
        size: usize,
    ) -> Result<(), CallError> {
        self.insert(callables, name, |_| zeros(size).map(Contents::Bytes))
    }

    /// The bytes of an input that is no texture or sampler, laid out as in a storage buffer.
    pub fn bytes_mut(&mut self, name: &str) -> Option<&mut [u8]> {
        let Contents::Bytes(bytes) = &mut self.0.get_mut(name)?.contents else { return None };
        Some(bytes)
    }

    /// The type and the bytes of such an output. Of a list, they are those in use.
    pub fn output_bytes(&self, name: &str) -> Option<(&Type, &[u8])> {
        let Held { ty, contents: Contents::Bytes(bytes), is_output: true, length, .. } =
            self.0.get(name)?
        else {
            return None;
        };
        Some((
            ty,
            &bytes[..length
                .map_or(bytes.len(), |length| length * ty.stride(Rules::Storage) as usize)],
        ))
    }

    /// An input that is a texture.
    pub fn texture(&self, name: &str) -> Option<&Texture> {
        let Contents::Texture(texture) = &self.0.get(name)?.contents else { return None };
        Some(texture)
    }

    /// Leaves an output out of what is shown. The length of a list is still told.
    pub fn hide(&mut self, name: &str) {
        self.0.get_mut(name).into_iter().for_each(|held| held.is_hidden = true);
    }

    fn insert(
        &mut self,
        callables: &[Callable],
        name: &str,
        read: impl FnOnce(&Type) -> Result<Contents, Fault>,
    ) -> Result<(), CallError> {
        let named: Vec<_> = callables
            .iter()
            .flat_map(Callable::inputs)
            .filter(|input| input.name == name)
            .collect();
        let Some(first) = named.first() else {
            let declared = callables.iter().any(|callable| callable.declares(name));
            return if declared { Ok(()) } else { Err(unknown_input(name, callables)) };
        };
        if let Some(other) = named.iter().find(|other| other.ty != first.ty) {
            return Err(CallError::input(
                name,
                format!("it names both {} and {}; rename one", first.ty, other.ty),
            ));
        }
        let contents = read(&first.ty).map_err(|fault| fault.of_input(name))?;
        let is_output = named.iter().any(|input| input.is_output);
        self.0.insert(
            name.into(),
            Held {
                ty: first.ty.clone(),
                contents,
                is_output,
                is_hidden: false,
                is_field: first.owner().is_some(),
                length: None,
            },
        );
        Ok(())
    }

    /// Begins a call with those of the inputs that the callable takes.
    pub fn call<'a>(&'a mut self, callable: &Callable, runtime: &'a Runtime) -> Call<'a> {
        let mut call = callable.call(runtime);
        for (name, held) in &mut self.0 {
            let takers = callable.inputs().iter().filter(|input| input.name == *name).count();
            // A parameter and a binding of one name can share it if neither writes it.
            if let (Contents::Bytes(bytes), 2, false) = (&held.contents, takers, held.is_output) {
                call = call.arg(name, Arg::untyped(Data::Host(Host::Owned(bytes.clone()))));
            }
            if takers == 0 {
                continue;
            }
            let mut arg = held.contents.lend(false);
            arg.length = held.length;
            call = call.arg(name, arg);
        }
        call
    }

    /// Notes how long a call has left the lists that it pushed to, so that later calls go on from there.
    pub fn keep_lengths(&mut self, output: &Output) {
        for (name, held) in &mut self.0 {
            held.length = output.pushed(name).map(|length| length as usize).or(held.length);
        }
    }

    /// The name and the length of each output that is a list.
    pub fn lengths(&self) -> impl Iterator<Item = (&str, usize)> {
        let outputs = self.0.iter().filter(|(_, held)| held.is_output);
        outputs.filter_map(|(name, held)| Some((name.as_str(), held.length?)))
    }

    /// The name and the value of each output. A texture is the list of its texels.
    pub fn values(&self) -> impl Iterator<Item = (&str, crate::Value)> {
        self.previews(usize::MAX)
    }

    /// The same, with only the first elements or texels of what has no fixed length.
    pub fn previews(&self, elements: usize) -> impl Iterator<Item = (&str, crate::Value)> {
        self.0.iter().filter(|(_, held)| held.is_output).filter_map(move |(name, held)| {
            let value = match (&held.contents, &held.ty) {
                (Contents::Bytes(bytes), ty) => preview(bytes, ty, elements),
                (Contents::Texture(texture), Type::Texture(ty)) => {
                    first_texels(texture, ty, elements)
                }
                _ => return None,
            };
            Some((name.as_str(), value))
        })
    }

    /// The name and the present contents of each output.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, impl Serialize)> {
        let mut shown = OrderedMap::default();
        for (name, held) in self.0.iter().filter(|(_, held)| held.is_output && !held.is_hidden) {
            match name.split_once('.').filter(|_| held.is_field) {
                Some((owner, field)) => {
                    if let Shown::Fields(fields) =
                        shown.entry(owner).or_insert(Shown::Fields(Vec::new()))
                    {
                        fields.push((field, held));
                    }
                }
                None => _ = shown.insert(name.as_str(), Shown::Whole(held)),
            }
        }
        shown.into_iter()
    }
}

enum Shown<'a> {
    Whole(&'a Held),
    Fields(Vec<(&'a str, &'a Held)>),
}

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Shown::Whole(held) => held.serialize(serializer),
            Shown::Fields(fields) => serializer.collect_map(fields.iter().copied()),
        }
    }
}

impl Serialize for JsonInputs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.outputs())
    }
}

/// The value that lies in some bytes, laid out as in a storage buffer.
pub fn host_value(bytes: &[u8], ty: &Type) -> crate::Value {
    preview(bytes, ty, usize::MAX)
}

/// The first level of a texture, as a list of four lanes for each texel.
pub fn texels(texture: &Texture, ty: &typeshade_ir::TextureType) -> crate::Value {
    first_texels(texture, ty, usize::MAX)
}

fn first_texels(texture: &Texture, ty: &typeshade_ir::TextureType, count: usize) -> crate::Value {
    let texel = Type::Vector(4, ty.scalar());
    let texels = texture.texels(0).take(count);
    crate::Value::List(texels.map(|lanes| host_value(bytemuck::bytes_of(&lanes), &texel)).collect())
}

impl Serialize for Held {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (&self.contents, &self.ty) {
            // One element at a time, so that a large array is never held as values.
            (Contents::Bytes(bytes), Type::Array(array)) => {
                let elements = bytes.chunks(self.ty.stride(Rules::Storage) as usize);
                serializer.collect_seq(elements.map(|bytes| host_value(bytes, &array.element)))
            }
            (Contents::Bytes(bytes), ty) => host_value(bytes, ty).serialize(serializer),
            (Contents::Texture(texture), Type::Texture(ty)) => {
                let mut map = serializer.serialize_map(Some(2))?;
                map.serialize_entry(
                    "size",
                    &texture.size()[..2 + usize::from(ty.dimension.is_layered())],
                )?;
                map.serialize_entry("texels", &texels(texture, ty))?;
                map.end()
            }
            _ => serializer.serialize_none(),
        }
    }
}

/// What is wrong with a part of an input.
pub(crate) struct Fault {
    path: String,
    problem: String,
}

impl Fault {
    fn new(problem: String) -> Fault {
        Fault { path: String::new(), problem }
    }

    fn expected(wanted: impl std::fmt::Display, found: &Json) -> Fault {
        Fault::new(format!("expected {wanted}, but found {}", describe(found)))
    }

    pub fn of_input(self, name: &str) -> CallError {
        CallError::input(&format!("{name}{}", self.path), self.problem)
    }

    fn inside(mut self, step: String) -> Fault {
        self.path.insert_str(0, &step);
        self
    }
}

fn describe(json: &Json) -> String {
    match json {
        Json::Array(items) => format!("a list of {}", items.len()),
        Json::Object(_) => "an object".to_owned(),
        Json::String(text) if text.len() > 40 => "a string".to_owned(),
        scalar => scalar.to_string(),
    }
}

/// The items of a list, or the `N` of `{"zeros": N}` with no items.
fn list(json: &Json) -> Option<(usize, &[Json])> {
    match json {
        Json::Array(items) => Some((items.len(), items)),
        Json::Object(object) if object.len() == 1 => {
            Some((read_lane(object.get("zeros")?, Scalar::U32).ok()?.bits() as usize, &[]))
        }
        _ => None,
    }
}

fn read_list(json: &Json, ty: &Type) -> Result<Contents, Fault> {
    let length = json["list"].as_array().map_or(0, Vec::len);
    if json["capacity"].as_u64().is_none_or(|capacity| capacity < length as u64) {
        let wanted = format!("a whole number of at least {length}");
        return Err(Fault::expected(wanted, &json["capacity"]).inside(".capacity".to_owned()));
    }
    let mut bytes = read_bytes(&serde_json::json!({ "zeros": json["capacity"] }), ty)?;
    fill(&mut bytes, &json["list"], ty)?;
    Ok(Contents::Bytes(bytes))
}

fn zeros(size: usize) -> Result<Aligned, Fault> {
    let excess =
        || Fault::new(format!("it would take {size} bytes, but an input takes at most 2 GiB"));
    (size <= SIZE_LIMIT).then(|| Aligned::zeroed(size)).ok_or_else(excess)
}

fn read_bytes(json: &Json, ty: &Type) -> Result<Aligned, Fault> {
    let size = match encode::unsized_tail(ty, Rules::Storage) {
        Some((start, stride)) => {
            let mut tail = json;
            let mut tail_ty = ty;
            while let Type::Struct(def) = tail_ty
                && let Some(last) = def.fields.last()
            {
                tail = &tail[last.name.as_str()];
                tail_ty = &last.ty;
            }
            list(tail).map_or(0, |(length, _)| length).saturating_mul(stride).saturating_add(start)
        }
        None => ty.layout(Rules::Storage).size as usize,
    };
    let mut bytes = zeros(size)?;
    fill(&mut bytes, json, ty)?;
    Ok(bytes)
}

fn fill(bytes: &mut [u8], json: &Json, ty: &Type) -> Result<(), Fault> {
    let stride = ty.stride(Rules::Storage) as usize;
    let (wanted, part, rows) = match ty {
        Type::Scalar(scalar) | Type::Atomic(scalar) => {
            encode::write_lane(bytes, read_lane(json, *scalar)?);
            return Ok(());
        }
        Type::Struct(def) if let Some(wrapper) = ty.wrapper() => {
            return fill_wrapper(bytes, json, def, wrapper);
        }
        Type::Struct(def) => {
            let object = json
                .as_object()
                .ok_or_else(|| Fault::expected(format!("an object for {ty}"), json))?;
            if let Some(stray) =
                object.keys().find(|key| def.fields.iter().all(|field| field.name != **key))
            {
                return Err(
                    Fault::new(format!("{ty} has no such field")).inside(format!(".{stray}"))
                );
            }
            return def.offsets(Rules::Storage).zip(&def.fields).try_for_each(|(at, field)| {
                let missing = || Fault::new(format!("it is missing; expected {}", field.ty));
                let filled = object
                    .get(field.name.as_str())
                    .or(field.ty.payload().map(|_| &Json::Null))
                    .ok_or_else(missing);
                let filled =
                    filled.and_then(|json| fill(&mut bytes[at as usize..], json, &field.ty));
                filled.map_err(|fault| fault.inside(format!(".{}", field.name)))
            });
        }
        Type::Matrix(columns, rows, scalar) => {
            (Some(u32::from(columns * rows)), Type::Scalar(*scalar), usize::from(*rows))
        }
        _ => (ty.part_count(), ty.part(0).unwrap_or(Type::Void), 1),
    };
    let items =
        list(json).filter(|(length, _)| wanted.is_none_or(|wanted| wanted as usize == *length));
    let Some((_, items)) = items else {
        let length = wanted.map(|length| format!(" of {length}")).unwrap_or_default();
        return Err(Fault::expected(format!("a list{length} for {ty}"), json));
    };
    let lane = part.layout(Rules::Storage).size as usize;
    items.iter().enumerate().try_for_each(|(at, item)| {
        let offset = at / rows * stride + at % rows * lane;
        fill(&mut bytes[offset..], item, &part).map_err(|fault| fault.inside(format!("[{at}]")))
    })
}

/// The bytes start as zeros, which stand for `undefined` and for an empty stack.
fn fill_wrapper(
    bytes: &mut [u8],
    json: &Json,
    def: &StructType,
    wrapper: Wrapper,
) -> Result<(), Fault> {
    let offsets: Vec<_> = def.offsets(Rules::Storage).map(|at| at as usize).collect();
    let first = &def.fields[0].ty;
    let (items, last) = match (wrapper, json) {
        (Wrapper::Optional, Json::Null) => return Ok(()),
        (Wrapper::Optional, _) => (fill(bytes, json, first), Literal::Bool(true)),
        (Wrapper::Stack, Json::Array(items))
            if let Some(element) = first.element()
                && first.part_count() >= items.len().try_into().ok() =>
        {
            (
                fill(bytes, json, &Type::array(element.clone(), None)),
                Literal::U32(items.len() as u32),
            )
        }
        (Wrapper::Tuple, Json::Array(items)) if items.len() == offsets.len() => {
            return items.iter().enumerate().try_for_each(|(at, item)| {
                fill(&mut bytes[offsets[at]..], item, &def.fields[at].ty)
                    .map_err(|fault| fault.inside(format!("[{at}]")))
            });
        }
        _ => return Err(Fault::expected(format!("a list that fits {}", def.source_name), json)),
    };
    items.map(|()| encode::write_lane(&mut bytes[offsets[1]..], last))
}

fn read_lane(json: &Json, scalar: Scalar) -> Result<Literal, Fault> {
    let number = match (json, scalar) {
        (Json::Bool(value), Scalar::Bool) => return Ok(Literal::Bool(*value)),
        (_, Scalar::Bool) => return Err(Fault::expected("true or false", json)),
        (Json::String(text), _) if ["NaN", "Infinity", "-Infinity"].contains(&text.as_str()) => {
            text.parse().ok()
        }
        _ => json.as_f64(),
    };
    let lane = number.map(|number| Literal::from_f64(scalar, number));
    lane.filter(|lane| scalar.is_float() || Some(lane.to_f64()) == number).ok_or_else(|| {
        match scalar {
            Scalar::I32 => {
                Fault::expected("an i32, a whole number from -2147483648 to 2147483647", json)
            }
            Scalar::U32 => Fault::expected("a u32, a whole number from 0 to 4294967295", json),
            Scalar::Narrow(narrow) if let Some((least, greatest)) = narrow.range() => {
                let name = narrow.name();
                Fault::expected(
                    format!("a whole number from {least} to {greatest} for {name}"),
                    json,
                )
            }
            _ => Fault::expected(format!("a number for {}", scalar.name()), json),
        }
    })
}

fn only_keys<'j>(
    json: &'j Json,
    keys: &[&str],
) -> Result<&'j serde_json::Map<String, Json>, Fault> {
    let wanted = || format!("an object with `{}`", keys.join("`, `"));
    let object = json.as_object().ok_or_else(|| Fault::expected(wanted(), json))?;
    match object.keys().find(|key| !keys.contains(&key.as_str())) {
        Some(stray) => {
            Err(Fault::new(format!("expected {}", wanted())).inside(format!(".{stray}")))
        }
        None => Ok(object),
    }
}

/// `size`, then `texels` for the first level (zeros if left out) and `mips` for the others.
fn read_texture(json: &Json, ty: TextureType) -> Result<Texture, Fault> {
    let object = only_keys(json, &["size", "texels", "mips", "samples"])?;
    let mut extents = read_bytes(&json["size"], &Type::array(Type::U32, None))
        .map_err(|f| f.inside(".size".into()))?;
    let mut size = [1, 1, if ty.dimension.is_cube() { 6 } else { 1 }];
    size.iter_mut().zip(extents.words()).for_each(|(extent, given)| *extent = *given);
    let samples = match object.get("samples") {
        Some(samples) => {
            read_lane(samples, Scalar::U32).map_err(|f| f.inside(".samples".into()))?.bits() as u32
        }
        None if ty.multisampled => 4,
        None => 1,
    };
    let count = size.iter().fold(samples, |count, extent| count.saturating_mul(*extent));
    let (format, texel) = match ty.class {
        TextureClass::Depth => (TextureFormat::R32Float, Type::F32),
        _ => (TextureFormat::widest(ty.scalar()), Type::Vector(4, ty.scalar())),
    };
    let level = Type::array(texel, None);
    let zeros = serde_json::json!({ "zeros": count });
    let first = read_bytes(object.get("texels").unwrap_or(&zeros), &level)
        .map_err(|f| f.inside(".texels".into()))?;
    let mut texture = Texture::new(format, size, &first).with_samples(samples);
    for (at, texels) in json["mips"].as_array().into_iter().flatten().enumerate() {
        let texels = read_bytes(texels, &level).map_err(|f| f.inside(format!(".mips[{at}]")))?;
        texture = texture.with_level(&texels);
    }
    Ok(texture)
}

fn read_sampler(json: &Json) -> Result<Sampler, Fault> {
    fn choice<T: Copy + Default>(
        json: &Json,
        key: &str,
        choices: &[(&str, T)],
    ) -> Result<T, Fault> {
        let Some(given) = json.get(key) else { return Ok(T::default()) };
        choices.iter().find(|(name, _)| given == name).map(|(_, value)| *value).ok_or_else(|| {
            let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
            Fault::expected(format!("one of {}", names.join(", ")), given).inside(format!(".{key}"))
        })
    }
    only_keys(json, &["filter", "address", "compare"])?;
    let addresses =
        [("clamp", Address::Clamp), ("repeat", Address::Repeat), ("mirror", Address::Mirror)];
    Ok(Sampler {
        filter: choice(
            json,
            "filter",
            &[("nearest", Filter::Nearest), ("linear", Filter::Linear)],
        )?,
        address: choice(json, "address", &addresses)?,
        compare: choice(json, "compare", &Compare::NAMED)?,
    })
}
