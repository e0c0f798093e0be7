//! Directives, structs and globals, and the module around the functions.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_emit::{Builtins, HelperSet, HelperTexts, Names, Output, Page};
use typeshade_ir::*;

use crate::functions::{self, FunctionText};
use crate::run_time::Identities;
use crate::spelling;

/// Room for the text of a global, and for that of a struct or of the directives.
const GLOBAL_BYTES: usize = 64;
const STRUCT_BYTES: usize = 128;

const SUBGROUPS: &str = "subgroups";

static HELPER_TEXTS: HelperTexts<Output> = HelperTexts::empty();

/// The entries, with their stage data.
type Entries<'a> = [(&'a Function, &'a Entry)];

/// Joins the text of a module's functions, in the module's order, to its other declarations.
pub(crate) fn assemble(module: &Module, names: &Names, texts: &[Arc<FunctionText>]) -> Output {
    let mut globals = Page::new(names, GLOBAL_BYTES * module.globals.len());
    for group in [Group::Constants, Group::Overrides, Group::Variables, Group::Resources] {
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
    let mut entries = Vec::new();
    let mut bytes = globals.output.text.len();
    for (text, function) in texts.iter().zip(module.functions.values()) {
        text.structs.iter().for_each(|def| structs.add_struct(def));
        identities.include(&text.identities);
        helpers.include(&text.helpers);
        bytes += text.output.text.len() + 1;
        if text.is_entry {
            entries.extend(function.entry().map(|entry| (&**function, entry)));
        }
    }
    helpers.functions().for_each(|helper| structs.add(&helper.signature.result));
    let print =
        |helper: &Function| functions::print(helper, &Names::default(), Builtins::Native).output;
    let helpers = HELPER_TEXTS.of(&helpers, print);
    bytes += helpers.iter().map(|helper| helper.text.len() + 1).sum::<usize>();

    let mut page = Page::new(names, bytes + STRUCT_BYTES * (structs.iter().size_hint().0 + 2));
    directives(&mut page, module, &entries);
    let attributes = field_attributes(&entries);
    structs.iter().for_each(|def| struct_type(&mut page, def, &attributes));
    page.paragraph(&globals.output);
    texts.iter().for_each(|text| page.paragraph(&text.output));
    helpers.iter().for_each(|helper| page.paragraph(helper));
    identities.declare(&mut page);
    page.output
}

fn directives(page: &mut Page<'_>, module: &Module, entries: &Entries<'_>) {
    let mut line = |text: String| page.lines(&text, Origin::GENERATED);
    extensions(module, entries).iter().for_each(|extension| line(format!("enable {extension};")));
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

/// A module's text as naga and wgpu take it, with every line in its place. They have the subgroup
/// builtins, but refuse the directive that browsers need for them.
pub fn for_naga(text: &str) -> Cow<'_, str> {
    let directive = format!("enable {SUBGROUPS};");
    match text.lines().take_while(|line| line.starts_with("enable ")).any(|line| line == directive)
    {
        true => text.replacen(&directive, "", 1).into(),
        false => text.into(),
    }
}

/// The extensions that an entry's inputs and outputs need (Rule 10.1).
pub fn extensions_of(entry: &Entry) -> impl Iterator<Item = &'static str> {
    entry.inputs.iter().chain(&entry.outputs).filter_map(|value| match value.io {
        Io::Builtin { value: BuiltinValue::ClipDistances, .. } => Some("clip_distances"),
        Io::Builtin { value: BuiltinValue::PrimitiveIndex, .. } => Some("primitive_index"),
        Io::Location { blend_src: Some(_), .. } => Some("dual_source_blending"),
        _ => value.subgroup_value().map(|_| SUBGROUPS),
    })
}

fn extensions<'a>(module: &'a Module, entries: &Entries<'_>) -> Vec<&'a str> {
    let used = entries.iter().flat_map(|(_, entry)| extensions_of(entry)).map(|name| name as &str);
    let mut all: Vec<_> = module.enables.iter().map(Name::as_str).chain(used).collect();
    let mut effects = module.functions.values().map(|function| function.signature.effects.flags);
    all.extend(effects.any(|flags| flags.contains(Effect::SUBGROUP)).then_some(SUBGROUPS));
    all.sort_unstable();
    all.dedup();
    all
}

type FieldAttributes<'a> = FxHashMap<(StructId, u32), &'a Io>;

fn field_attributes<'a>(entries: &Entries<'a>) -> FieldAttributes<'a> {
    let mut attributes = FieldAttributes::default();
    for &(function, entry) in entries {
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
    let origin = Origin::GENERATED;
    let names = page.names;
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

/// A paragraph of globals.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    Constants,
    Overrides,
    Variables,
    Resources,
}

/// The paragraph that declares a global. A constant that WGSL cannot hold is spelled at each use.
fn group_of(global: &Global) -> Option<Group> {
    match &global.kind {
        GlobalKind::Constant(value) if value.any_lane(|lane| !spelling::is_finite(lane)) => None,
        GlobalKind::Constant(_) => Some(Group::Constants),
        GlobalKind::Override(_) => Some(Group::Overrides),
        GlobalKind::Private(_) | GlobalKind::Workgroup { .. } => Some(Group::Variables),
        GlobalKind::Uniform | GlobalKind::Storage | GlobalKind::Handle => Some(Group::Resources),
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
