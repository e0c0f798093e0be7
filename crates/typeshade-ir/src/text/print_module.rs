//! Prints declarations, and the positions of a stored module.

use std::fmt::{self, Display, Formatter, Write};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::labels::{Labels, commas, literal, mentioned_locals};
use super::print_body::BodyText;
use super::spelling::{self, VERSION, quoted};
use crate::wrappers::WRAPPER_WORDS;
use crate::*;

/// The text that [`Module::parse`] reads.
impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_module(&Labels::of(self), self, f)
    }
}

impl Display for Declared {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_global(&Labels::default(), self, f)
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_function(&Labels::default(), self, f)
    }
}

impl Module {
    /// The module's text with the file, line and column of every origin, which is all that traps and
    /// events need of the source. Of the source's text, it keeps only that of the `quoted` origins.
    pub fn to_stored(&self, quoted: impl IntoIterator<Item = Origin>) -> String {
        let labels = Labels::with_origins(self);
        let quoted = quoted.into_iter().collect();
        let text = fmt::from_fn(|f| {
            writeln!(f, "stored {VERSION:?}")?;
            write_module(&labels, self, f)?;
            write_positions(&labels, self, &quoted, f)
        });
        text.to_string()
    }
}

fn write_module(labels: &Labels<'_>, module: &Module, f: &mut Formatter<'_>) -> fmt::Result {
    let mut head = String::new();
    for extension in &module.enables {
        writeln!(head, "enable {}", spelling::name(extension))?;
    }
    if let Some(severity) = &module.derivative_uniformity {
        writeln!(head, "derivative_uniformity {}", spelling::name(severity))?;
    }
    for (def, label) in &labels.structs {
        writeln!(head, "{}", fmt::from_fn(|f| write_struct(labels, def, label, f)))?;
    }
    for declared in module.globals.values() {
        writeln!(head, "{}", fmt::from_fn(|f| write_global(labels, declared, f)))?;
    }
    f.write_str(&head)?;
    for (position, function) in module.functions.values().enumerate() {
        f.write_str(if position > 0 || !head.is_empty() { "\n" } else { "" })?;
        write_function(labels, function, f)?;
    }
    let exports =
        module.exports.iter().filter_map(|(name, id)| Some((name, module.functions.get(id)?)));
    for (position, (name, function)) in exports.enumerate() {
        f.write_str(if position == 0 { "\n" } else { "" })?;
        writeln!(f, "export {} = {}", spelling::name(name), labels.function(&function.signature))?;
    }
    Ok(())
}

fn generated(is_generated: bool) -> &'static str {
    if is_generated { "generated " } else { "" }
}

/// A second name, where it differs from the first.
fn alias(name: &str, other: &str) -> impl Display {
    fmt::from_fn(
        move |f| if name == other { Ok(()) } else { write!(f, " as {}", quoted('"', other)) },
    )
}

fn number_attribute(word: &str, number: Option<u32>) -> impl Display {
    fmt::from_fn(move |f| number.map_or(Ok(()), |number| write!(f, " {word}({number})")))
}

fn write_struct(
    labels: &Labels<'_>,
    def: &Arc<StructType>,
    label: &str,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let fields = commas(&def.fields, |Field { name, ty, align, size }, f| {
        write!(f, "{}: {}", spelling::name(name), labels.ty(ty))?;
        write!(f, "{}{}", number_attribute("align", *align), number_attribute("size", *size))
    });
    f.write_str(generated(def.id.is_generated()))?;
    write!(f, "struct {label}{} {{ {fields} }}", alias(&def.name, &def.source_name))?;
    let wrapper = Type::Struct(def.clone()).wrapper();
    let mark = WRAPPER_WORDS.into_iter().find(|(_, known)| Some(*known) == wrapper);
    mark.map_or(Ok(()), |(word, _)| write!(f, " {word}"))
}

fn write_global(labels: &Labels<'_>, declared: &Declared, f: &mut Formatter<'_>) -> fmt::Result {
    let Global { id, name, source_name, ty, kind, origin } = &*declared.global;
    let word = match kind {
        GlobalKind::Constant(_) => "const",
        GlobalKind::Override(_) => "override",
        GlobalKind::Private(_) => "private",
        GlobalKind::Workgroup { .. } => "workgroup",
        GlobalKind::Uniform => "uniform",
        GlobalKind::Storage => "storage",
        GlobalKind::Handle => "handle",
    };
    let access = if declared.writable { "read_write " } else { "" };
    write!(f, "{}{}{word} {access}", labels.origin_prefix(*origin), generated(id.is_generated()))?;
    write!(
        f,
        "{}{}: {}",
        labels.global(&declared.global),
        alias(name, source_name),
        labels.ty(ty)
    )?;
    match kind {
        GlobalKind::Constant(value) | GlobalKind::Private(Some(value)) => write!(f, " = {value}")?,
        GlobalKind::Override(default) => write!(f, " = {}", literal(*default))?,
        GlobalKind::Workgroup { length: Some(length) } => {
            write!(f, " of length {}", labels.global(length))?;
        }
        _ => {}
    }
    declared.slot.map_or(Ok(()), |slot| write!(f, " at({}, {})", slot.group, slot.binding))
}

fn write_stage_value(
    labels: &Labels<'_>,
    word: &str,
    value: &StageValue,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let StageValue { param, field, name, ty, io, origin } = value;
    let place = commas([*param].into_iter().chain(*field), |number, f| number.fmt(f));
    write!(f, "{}{word}({place}) ", labels.origin_prefix(*origin))?;
    write!(f, "{}: {}", spelling::name(name), labels.ty(ty))?;
    match io {
        Io::Builtin { value, invariant } => {
            writeln!(f, " builtin({}){}", value.name(), if *invariant { " invariant" } else { "" })
        }
        Io::Location { location, interpolate, blend_src } => {
            write!(f, " location({location})")?;
            if !interpolate.is_empty() {
                let words = commas(interpolate, |word, f| spelling::name(word).fmt(f));
                write!(f, " interpolate({words})")?;
            }
            writeln!(f, "{}", number_attribute("blend_src", *blend_src))
        }
    }
}

fn write_role(labels: &Labels<'_>, role: &Role, f: &mut Formatter<'_>) -> fmt::Result {
    match role {
        Role::Plain => Ok(()),
        Role::Kernel { workgroup_size: None } => f.write_str("kernel "),
        Role::Kernel { workgroup_size: Some(size) } => write!(f, "kernel({size}) "),
        Role::Entry(entry) if entry.workgroup_size.iter().all(|size| *size == Extent::Fixed(1)) => {
            write!(f, "{} ", entry.stage.name())
        }
        Role::Entry(entry) => {
            let extents = commas(&entry.workgroup_size, |extent, f| match extent {
                Extent::Fixed(size) => size.fmt(f),
                Extent::Override(global) => labels.global(global).fmt(f),
            });
            write!(f, "{}({extents}) ", entry.stage.name())
        }
    }
}

fn write_function(labels: &Labels<'_>, function: &Function, f: &mut Formatter<'_>) -> fmt::Result {
    if let Some(Entry { inputs, outputs, .. }) = function.entry() {
        inputs.iter().try_for_each(|value| write_stage_value(labels, "input", value, f))?;
        outputs.iter().try_for_each(|value| write_stage_value(labels, "output", value, f))?;
    }
    let signature = &*function.signature;
    let text = BodyText { labels, function, locals: &mentioned_locals(function), depth: 0 };
    let params = commas(function.params.iter().zip(&signature.params), |(id, param), f| {
        let local = &function[*id];
        f.write_str(match (param.passing, local.mutable) {
            (Passing::Value, false) => "",
            (Passing::Value, true) => "var ",
            (Passing::Read, false) => "ref ",
            (Passing::Read, true) => "ref var ",
            (Passing::Write, true) => "inout ",
            (Passing::Write, false) => "inout let ",
        })?;
        write!(f, "{}{}", text.declaration(*id), alias(&local.name, &param.name))
    });
    write!(
        f,
        "{}{}",
        labels.origin_prefix(function.origin),
        generated(signature.id.is_generated())
    )?;
    write_role(labels, &function.role, f)?;
    write!(f, "fn {}({params})", labels.function(signature))?;
    if signature.result != Type::Void {
        write!(f, " -> {}", labels.ty(&signature.result))?;
    }
    alias(&signature.name, &signature.source_name).fmt(f)?;
    f.write_str(&labels.effects(&signature.effects, &Effects::of_block(function, &function.body)))?;
    writeln!(f, " {}", text.block(&function.body))
}

fn write_positions(
    labels: &Labels<'_>,
    module: &Module,
    kept: &FxHashSet<Origin>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let origins = labels.numbered_origins();
    for file in &module.sources.files {
        writeln!(f, "\nfile {} {{", quoted('"', &file.source.path))?;
        let in_file =
            origins.iter().enumerate().filter(|(_, origin)| file.items.contains_key(&origin.item));
        for (number, origin) in in_file {
            let Some((_, span)) = module.sources.span(*origin) else { continue };
            let location = file.source.location(span.start);
            write!(f, "  @{number}: {}:{} {}", location.line, location.column, span.start)?;
            if let Some(text) = module.sources.text(*origin).filter(|_| kept.contains(origin)) {
                write!(f, " {}", quoted('"', text))?;
            }
            f.write_char('\n')?;
        }
        f.write_str("}\n")?;
    }
    Ok(())
}
