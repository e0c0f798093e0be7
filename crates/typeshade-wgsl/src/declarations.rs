//! Directives, structs and globals, and the module around the functions.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use typeshade_emit::{Builtins, HelperSet, Names, Output, Page};
use typeshade_ir::*;

use crate::run_time::Identities;
use crate::{FunctionText, functions, spelling};

/// Joins the text of a module's functions, in the module's order, to its other declarations.
pub fn assemble<'a>(
    module: &Module,
    names: &Names,
    texts: impl IntoIterator<Item = &'a FunctionText, IntoIter: Clone>,
) -> Output {
    let texts = texts.into_iter();
    let mut globals = Page::new(names, 64 * module.globals.len());
    for group in 0..GROUPS {
        let declared = module.globals.values().filter(|each| group_of(&each.global) == Some(group));
        for (position, declared) in declared.enumerate() {
            if position == 0 {
                globals.separate();
            }
            global(&mut globals, declared);
        }
    }
    let mut structs = globals.structs;
    let mut identities = Identities::default();
    let mut helpers = HelperSet::default();
    let mut bytes = globals.output.text.len() + 256;
    for text in texts.clone() {
        text.structs.iter().for_each(|def| structs.add_struct(def));
        identities.include(&text.identities);
        helpers.include(&text.helpers);
        bytes += text.output.text.len() + 1;
    }

    let mut page = Page::new(names, bytes + 128 * structs.iter().size_hint().0);
    directives(&mut page, module);
    let attributes = field_attributes(module);
    structs.iter().for_each(|def| struct_type(&mut page, def, &attributes));
    page.paragraph(&globals.output);
    texts.for_each(|text| page.paragraph(&text.output));
    for helper in helpers.functions() {
        page.paragraph(&functions::print(&helper, names, Builtins::Native).output);
    }
    identities.declare(&mut page);
    page.output
}

fn directives(page: &mut Page<'_>, module: &Module) {
    let mut line = |text: String| page.lines(&text, Origin::GENERATED);
    extensions(module).iter().for_each(|extension| line(format!("enable {extension};")));
    let reads_texels = |declared: &Declared| {
        let Type::Texture(texture) = declared.global.ty else { return false };
        matches!(texture.class, TextureClass::Storage(_, access) if access != TexelAccess::Write)
    };
    if module.globals.values().any(reads_texels) {
        line("requires readonly_and_readwrite_storage_textures;".into());
    }
    if let Some(severity) = &module.derivative_uniformity {
        line(format!("diagnostic({severity}, derivative_uniformity);"));
    }
}

/// The extensions that an entry's inputs and outputs need (Rule 10.1).
pub fn extensions_of(entry: &Entry) -> impl Iterator<Item = &'static str> {
    entry.inputs.iter().chain(&entry.outputs).filter_map(|value| match value.io {
        Io::Builtin { value: BuiltinValue::ClipDistances, .. } => Some("clip_distances"),
        Io::Builtin { value: BuiltinValue::PrimitiveIndex, .. } => Some("primitive_index"),
        Io::Location { blend_src: Some(_), .. } => Some("dual_source_blending"),
        _ => None,
    })
}

fn extensions(module: &Module) -> Vec<&str> {
    let used =
        module.entries().flat_map(|(_, entry)| extensions_of(entry)).map(|name| name as &str);
    let mut all: Vec<_> = module.enables.iter().map(Name::as_str).chain(used).collect();
    all.sort_unstable();
    all.dedup();
    all
}

type FieldAttributes<'a> = FxHashMap<(StructId, u32), &'a Io>;

fn field_attributes(module: &Module) -> FieldAttributes<'_> {
    let mut attributes = FieldAttributes::default();
    for (function, entry) in module.entries() {
        let Signature { params, result, .. } = &*function.signature;
        let inputs = entry.inputs.iter().map(|value| (&params[value.param as usize].ty, value));
        for (ty, value) in inputs.chain(entry.outputs.iter().map(|value| (result, value))) {
            if let (Type::Struct(def), Some(field)) = (ty, value.field) {
                // A vertex attribute has no interpolation, but the same field as a varying may.
                let known = attributes.entry((def.id, field)).or_insert(&value.io);
                if entry.stage == Stage::Fragment {
                    *known = &value.io;
                }
            }
        }
    }
    attributes
}

fn struct_type(page: &mut Page<'_>, def: &StructType, attributes: &FieldAttributes<'_>) {
    let (origin, names) = (Origin::GENERATED, page.names);
    page.separate();
    page.put_all(["struct ", names.struct_type(def), " {"]);
    page.end_line(origin);
    for (position, field) in (0..).zip(&def.fields) {
        page.put("  ");
        if let Some(io) = attributes.get(&(def.id, position)) {
            spelling::io(page, io);
        }
        if let Some(align) = field.align {
            _ = write!(page, "@align({align}) ");
        }
        if let Some(size) = field.size {
            _ = write!(page, "@size({size}) ");
        }
        page.put_all([names.field(def, position), ": "]);
        spelling::ty(page, &field.ty);
        page.put(",");
        page.end_line(origin);
    }
    // WGSL has no struct without fields.
    page.lines(if def.fields.is_empty() { "  _empty: u32,\n}" } else { "}" }, origin);
}

const GROUPS: u8 = 4;

/// The paragraph that declares a global. A constant that WGSL cannot hold is spelled at each use.
fn group_of(global: &Global) -> Option<u8> {
    match &global.kind {
        GlobalKind::Constant(value) if value.any_lane(|lane| !spelling::is_finite(lane)) => None,
        GlobalKind::Constant(_) => Some(0),
        GlobalKind::Override(_) => Some(1),
        GlobalKind::Private(_) | GlobalKind::Workgroup { .. } => Some(2),
        GlobalKind::Uniform | GlobalKind::Storage | GlobalKind::Handle => Some(3),
    }
}

fn global(page: &mut Page<'_>, declared: &Declared) {
    let Declared { global, slot, writable } = declared;
    if let Some(Slot { group, binding }) = slot {
        _ = write!(page, "@group({group}) @binding({binding}) ");
    }
    let default;
    let (keyword, value) = match &global.kind {
        GlobalKind::Constant(value) => ("const ", Some(value)),
        GlobalKind::Override(lane) => {
            default = Value::from(*lane);
            ("override ", Some(&default))
        }
        GlobalKind::Private(value) => ("var<private> ", value.as_ref()),
        GlobalKind::Workgroup { .. } => ("var<workgroup> ", None),
        GlobalKind::Uniform => ("var<uniform> ", None),
        GlobalKind::Storage if *writable => ("var<storage, read_write> ", None),
        GlobalKind::Storage => ("var<storage, read> ", None),
        GlobalKind::Handle => ("var ", None),
    };
    page.put_all([keyword, page.names.global(global)]);
    match (&global.kind, &global.ty) {
        // The constructor names the type.
        (GlobalKind::Constant(Value::Composite(_)), _) => {}
        (GlobalKind::Workgroup { length: Some(length) }, Type::Array(array)) => {
            page.put(": array<");
            spelling::ty(page, &array.element);
            page.put_all([", ", page.names.global(length), ">"]);
        }
        (_, ty) => {
            page.put(": ");
            spelling::ty(page, ty);
        }
    }
    if let Some(value) = value {
        page.put(" = ");
        spelling::value(page, value, &global.ty, &mut |page, lane| page.literal(lane));
    }
    page.put(";");
    page.end_line(global.origin);
}
