//! Rust types with the layout of TypeShade's (Rule 6.8).

use std::collections::HashMap;
use std::sync::Arc;

use typeshade::ir::layout::Rules;
use typeshade::ir::{Contents, Field, Narrow, Scalar, StageValue, StructId, StructType, Type};

use crate::code::{Code, EMBED, RUNTIME};
use crate::names::{Names, quoted};

/// Declares each struct when it is first named.
pub(crate) struct Types {
    names: Names,
    declared: HashMap<(StructId, Rules, bool), String>,
    uses_glam: bool,
    pub code: Code,
}

/// The Rust type of one lane.
pub(crate) fn scalar_name(scalar: Scalar) -> String {
    match scalar {
        Scalar::F16 => format!("{RUNTIME}::f16"),
        Scalar::Narrow(Narrow::U8Clamped) => "u8".to_owned(),
        _ => scalar.name().to_owned(),
    }
}

/// Lanes that fill so many bytes. A uniform's doubles are as the GPU has them: pairs of `f32`.
fn lanes(scalar: Scalar, size: u32, rules: Rules) -> String {
    let (lane, width) = match (scalar, rules) {
        (Scalar::Bool, _) => (Scalar::U32, 4),
        (Scalar::F64, Rules::Storage) => (Scalar::F64, 8),
        (Scalar::F64, Rules::Uniform) => (Scalar::F32, 4),
        _ => (scalar, scalar.narrow().map_or(4, Narrow::size)),
    };
    let lane = scalar_name(lane);
    if size == width { lane } else { format!("[{lane}; {}]", size / width) }
}

impl Types {
    pub fn new(uses_glam: bool) -> Types {
        Types {
            names: Names::default(),
            declared: HashMap::new(),
            uses_glam,
            code: Code::default(),
        }
    }

    /// glam's type for a value that takes so many bytes, if it has one. Its `Mat2` is aligned to
    /// more than a struct's may be.
    fn glam(&self, ty: &Type, size: u32, rules: Rules) -> Option<String> {
        let name = match (ty, size) {
            (Type::Matrix(4, 4, Scalar::F32), _) => "Mat4".to_owned(),
            (Type::Matrix(3, 3, Scalar::F32), _) => "Mat3A".to_owned(),
            (Type::Vector(3, Scalar::F32), 16) => "Vec3A".to_owned(),
            (Type::Vector(_, Scalar::F32), _) => format!("Vec{}", size / 4),
            (Type::Vector(_, Scalar::I32), _) => format!("IVec{}", size / 4),
            (Type::Vector(_, Scalar::U32), _) => format!("UVec{}", size / 4),
            (Type::Vector(_, Scalar::F64), _) if rules == Rules::Storage => {
                format!("DVec{}", size / 8)
            }
            _ => return None,
        };
        self.uses_glam.then(|| format!("{RUNTIME}::glam::{name}"))
    }

    /// The name of a struct, if calls or storage buffers have needed it so far.
    pub fn declared(&self, ty: &Type) -> Option<String> {
        let Type::Struct(def) = ty else { return None };
        self.declared.get(&(def.id, Rules::Storage, self.uses_glam)).cloned()
    }

    /// Declares a struct of attributes that is padded no more than Rust needs, and gives their offsets.
    pub fn attributes(&mut self, name: &str, attributes: &[&StageValue]) -> (String, Vec<u32>) {
        let (name, mut field_names) = (self.names.ty(name), Names::default());
        let (mut fields, mut end, mut most) = (Vec::<RustField>::new(), 0u32, 4);
        for StageValue { name, ty, .. } in attributes {
            let align = if self.uses_glam && *ty == Type::Vector(4, Scalar::F32) { 16 } else { 4 };
            let field = self.field(
                name,
                ty,
                (end.next_multiple_of(align), Rules::Storage),
                &mut field_names,
            );
            (end, most) = (field.offset + field.size, most.max(align));
            fields.push(field);
        }
        self.code
            .line("/// The attributes of one vertex or instance, as they lie in a vertex buffer.");
        self.declare(&name, end.next_multiple_of(most), &fields);
        (name, fields.iter().map(|field| field.offset).collect())
    }

    fn field(
        &mut self,
        name: &str,
        ty: &Type,
        (offset, rules): (u32, Rules),
        names: &mut Names,
    ) -> RustField {
        let doc = format!("{}, at byte {offset}.", quoted(&format!("{name}: {ty}")));
        RustField {
            name: names.value(name),
            ty: self.name(ty, rules),
            offset,
            size: ty.layout(rules).size,
            doc,
        }
    }

    /// The Rust type of a sized type, or of the fixed part of a struct.
    pub fn name(&mut self, ty: &Type, rules: Rules) -> String {
        match ty {
            _ if let Some(name) = self.glam(ty, ty.layout(rules).size, rules) => name,
            Type::Scalar(scalar) | Type::Atomic(scalar) | Type::Vector(_, scalar) => {
                lanes(*scalar, ty.layout(rules).size, rules)
            }
            Type::Matrix(..) | Type::Array(_) => {
                format!("[{}; {}]", self.element(ty, rules), ty.part_count().unwrap_or(0))
            }
            Type::Struct(def) if rules == Rules::Uniform && !ty.differs_as_uniform() => {
                self.structure(def, Rules::Storage)
            }
            Type::Struct(def) => self.structure(def, rules),
            _ => "()".to_owned(),
        }
    }

    /// The Rust type of an element or column. A scalar or vector gets more lanes to fill its stride.
    pub fn element(&mut self, whole: &Type, rules: Rules) -> String {
        match whole.part(0).unwrap_or(Type::Void) {
            part if let Some(name) = self.glam(&part, whole.stride(rules), rules) => name,
            Type::Scalar(scalar) | Type::Atomic(scalar) | Type::Vector(_, scalar) => {
                lanes(scalar, whole.stride(rules), rules)
            }
            part => self.name(&part, rules),
        }
    }

    fn structure(&mut self, def: &Arc<StructType>, rules: Rules) -> String {
        if let Some(known) = self.declared.get(&(def.id, rules, self.uses_glam)) {
            return known.clone();
        }
        let (suffix, memory) = match rules {
            Rules::Storage => ("", "a storage buffer and in calls"),
            Rules::Uniform => {
                ("_uniform", "a uniform buffer of the host's own, with each double as two `f32`")
            }
        };
        let name = self.names.ty(&format!("{}{suffix}", def.name));
        self.declared.insert((def.id, rules, self.uses_glam), name.clone());

        let mut field_names = Names::default();
        let is_sized =
            |(field, _): &(&Field, u32)| !field.ty.contents().contains(Contents::UNSIZED);
        let (sized, tail): (Vec<_>, Vec<_>) =
            def.fields.iter().zip(def.offsets(rules)).partition(is_sized);
        let size = tail
            .first()
            .map_or(Type::Struct(def.clone()).layout(rules).size, |(_, offset)| *offset);
        tail.iter().for_each(|(field, _)| _ = self.name(&field.ty, rules));
        // A struct is as large as a multiple of its alignment, which glam may raise to 16.
        let used_glam = self.uses_glam;
        self.uses_glam &= tail.is_empty() || size.is_multiple_of(16);
        let fields = Vec::from_iter(sized.iter().map(|(own, offset)| {
            self.field(&own.name, &own.ty, (*offset, rules), &mut field_names)
        }));
        self.uses_glam = used_glam;
        let part = if def.fields.len() > fields.len() {
            "The part before the unsized array of "
        } else {
            ""
        };
        self.code.line(format!("/// {part}{}, as it lies in {memory}.", quoted(&def.source_name)));
        self.declare(&name, size, &fields);
        name
    }

    fn declare(&mut self, name: &str, size: u32, fields: &[RustField]) {
        let (mut members, mut end) = (Vec::new(), 0);
        for (position, field) in fields.iter().enumerate() {
            members.extend((field.offset > end).then_some(Member::Padding(end, field.offset)));
            members.push(Member::Field(position));
            end = field.offset + field.size;
        }
        members.extend((size > end).then_some(Member::Padding(end, size)));
        let code = &mut self.code;
        code.line("#[repr(C)]");
        code.line(format!("#[derive(Clone, Copy, Debug, PartialEq, {EMBED}::bytemuck::Pod, {EMBED}::bytemuck::Zeroable)]"));
        code.line(format!("#[bytemuck(crate = \"{EMBED}::bytemuck\")]"));
        let mut initialisers = Vec::new();
        code.block(format!("pub struct {name}"), |code| {
            for (position, member) in members.iter().enumerate() {
                match member {
                    Member::Field(field) => {
                        let RustField { name, ty, doc, .. } = &fields[*field];
                        code.line(format!("/// {doc}"));
                        code.line(format!("pub {name}: {ty},"));
                        initialisers.push(name.clone());
                    }
                    Member::Padding(from, to) => {
                        let (unit, count) = match (from | to) % 4 {
                            0 if size.is_multiple_of(4) => ("u32", (to - from) / 4),
                            _ => ("u8", to - from),
                        };
                        code.line("#[doc(hidden)]");
                        code.line(format!("pub _pad{position}: [{unit}; {count}],"));
                        initialisers.push(format!("_pad{position}: [0; {count}]"));
                    }
                }
            }
        });
        code.block(format!("impl {name}"), |code| {
            let params: Vec<_> =
                fields.iter().map(|field| format!("{}: {}", field.name, field.ty)).collect();
            code.line("/// A value with these fields.");
            code.block(format!("pub const fn new({}) -> Self", params.join(", ")), |code| {
                code.line(format!("Self {{ {} }}", initialisers.join(", ")));
            });
        });
        code.line("/// All zeros, whatever initialisers the shader's class has.");
        code.block(format!("impl ::core::default::Default for {name}"), |code| {
            code.block("fn default() -> Self", |code| {
                code.line(format!("{EMBED}::bytemuck::Zeroable::zeroed()"))
            });
        });
        code.line(format!("const _: () = assert!(::core::mem::size_of::<{name}>() == {size});"));
        for RustField { name: field, offset, .. } in fields {
            code.line(format!(
                "const _: () = assert!(::core::mem::offset_of!({name}, {field}) == {offset});"
            ));
        }
        code.line("");
    }
}

struct RustField {
    name: String,
    ty: String,
    offset: u32,
    size: u32,
    doc: String,
}

enum Member {
    /// By position among the fields.
    Field(usize),
    /// From one byte up to another.
    Padding(u32, u32),
}
