//! Rust types with the layout of TypeShade's (Rule 6.8).

use std::collections::HashMap;
use std::sync::Arc;

use typeshade::ir::layout::Rules;
use typeshade::ir::{Contents, Narrow, Scalar, StructId, StructType, Type};

use crate::code::{Code, EMBED, RUNTIME};
use crate::names::{Names, quoted};

/// Declares each struct when it is first named.
pub(crate) struct Types {
    names: Names,
    declared: HashMap<(StructId, Rules), String>,
    pub code: Code,
}

/// Whether the bytes of a uniform buffer differ from those that a call takes.
fn differs_as_uniform(ty: &Type) -> bool {
    let same = |measure: &dyn Fn(Rules) -> u32| measure(Rules::Storage) == measure(Rules::Uniform);
    ty.contents().contains(Contents::F64)
        || !same(&|rules| ty.layout(rules).size)
        || match ty {
            Type::Array(array) => differs_as_uniform(&array.element),
            Type::Struct(def) => {
                !def.offsets(Rules::Storage).eq(def.offsets(Rules::Uniform))
                    || def.fields.iter().any(|field| differs_as_uniform(&field.ty))
            }
            _ => false,
        }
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
    pub fn new() -> Types {
        Types { names: Names::default(), declared: HashMap::new(), code: Code::default() }
    }

    /// The Rust type of a sized type, or of the fixed part of a struct.
    pub fn name(&mut self, ty: &Type, rules: Rules) -> String {
        match ty {
            Type::Scalar(scalar) | Type::Atomic(scalar) | Type::Vector(_, scalar) => {
                lanes(*scalar, ty.layout(rules).size, rules)
            }
            Type::Matrix(..) | Type::Array(_) => {
                format!("[{}; {}]", self.element(ty, rules), ty.part_count().unwrap_or(0))
            }
            Type::Struct(def) if rules == Rules::Uniform && !differs_as_uniform(ty) => {
                self.structure(def, Rules::Storage)
            }
            Type::Struct(def) => self.structure(def, rules),
            _ => "()".to_owned(),
        }
    }

    /// The Rust type of an element or column. A scalar or vector gets more lanes to fill its stride.
    pub fn element(&mut self, whole: &Type, rules: Rules) -> String {
        match whole.part(0).unwrap_or(Type::Void) {
            Type::Scalar(scalar) | Type::Atomic(scalar) | Type::Vector(_, scalar) => {
                lanes(scalar, whole.stride(rules), rules)
            }
            part => self.name(&part, rules),
        }
    }

    fn structure(&mut self, def: &Arc<StructType>, rules: Rules) -> String {
        if let Some(known) = self.declared.get(&(def.id, rules)) {
            return known.clone();
        }
        let (suffix, memory) = match rules {
            Rules::Storage => ("", "a storage buffer and in calls"),
            Rules::Uniform => {
                ("_uniform", "a uniform buffer of the host's own, with each double as two `f32`")
            }
        };
        let name = self.names.ty(&format!("{}{suffix}", def.name));
        self.declared.insert((def.id, rules), name.clone());

        let mut field_names = Names::default();
        let mut size = Type::Struct(def.clone()).layout(rules).size;
        let mut members = Vec::new();
        let mut fields = Vec::new();
        let mut end = 0;
        let pad = |members: &mut Vec<Member>, from: u32, to: u32| {
            members.extend((to > from).then_some(Member::Padding(from, to)));
        };
        for (field, offset) in def.fields.iter().zip(def.offsets(rules)) {
            if field.ty.contents().contains(Contents::UNSIZED) {
                self.name(&field.ty, rules);
                size = offset;
                break;
            }
            pad(&mut members, end, offset);
            members.push(Member::Field(fields.len()));
            let doc =
                format!("{}, at byte {offset}.", quoted(&format!("{}: {}", field.name, field.ty)));
            fields.push(RustField {
                name: field_names.value(&field.name),
                ty: self.name(&field.ty, rules),
                offset,
                doc,
            });
            end = offset + field.ty.layout(rules).size;
        }
        pad(&mut members, end, size);
        let part = if def.fields.len() > fields.len() {
            "The part before the unsized array of "
        } else {
            ""
        };
        self.code.line(format!("/// {part}{}, as it lies in {memory}.", quoted(&def.source_name)));
        self.declare(&name, size, &members, &fields);
        name
    }

    fn declare(&mut self, name: &str, size: u32, members: &[Member], fields: &[RustField]) {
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
    doc: String,
}

enum Member {
    /// By position among the fields.
    Field(usize),
    /// From one byte up to another.
    Padding(u32, u32),
}
