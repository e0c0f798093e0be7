//! One entry's whole text, and what a host needs to bind it.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use typeshade_diagnostics::Finding;
use typeshade_emit::{Builtins, Names, Page};
use typeshade_ir::*;

use crate::functions::{self, Needs};
use crate::lexicon::LEXICON;
use crate::limits;
use crate::samplers::Samplers;
use crate::spelling::{Aggregates, Speller, WRAPPED, element_name};
use crate::stage::{Interface, TARGET_HEIGHT};

/// A vertex or fragment shader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shader {
    /// The source, from `#version 300 es` on.
    pub text: String,
    /// Where each line came from.
    #[serde(skip)]
    pub lines: Vec<Origin>,
    /// The `std140` blocks, one for each uniform that the entry reads.
    pub uniform_blocks: Vec<UniformBlock>,
    /// The sampler uniforms.
    pub samplers: Vec<SamplerUniform>,
    /// The `float` uniform that takes the target's height in pixels, if the entry reads its
    /// position. While it is 0, rows count from the bottom.
    pub target_height: Option<String>,
}

/// The block that holds a uniform.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UniformBlock {
    /// The name for `getUniformBlockIndex`.
    pub name: String,
    /// The uniform's name in the source.
    pub binding: String,
}

/// A texture merged with a sampler.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SamplerUniform {
    /// The name for `getUniformLocation`.
    pub name: String,
    /// The texture's name in the source.
    pub texture: String,
    /// The sampler's name in the source, unless the texture is only loaded or measured.
    pub sampler: Option<String>,
    /// The `int` uniform that takes the texture's number of mip levels, if the entry names a level
    /// other than 0. While it is 0, the texture is taken to have every level down to one texel.
    pub levels: Option<String>,
}

/// A module made ready for GLSL. Its entries agree on every name, so any two of them link.
#[derive(Debug)]
pub struct Glsl {
    module: Module,
    names: Names,
    samplers: Samplers,
}

impl Glsl {
    /// Lowers a desugared module.
    pub fn new(desugared: &Module) -> Glsl {
        let module = typeshade_passes::lower_for_glsl(desugared);
        let names = Names::new(&module, &LEXICON);
        Glsl { samplers: Samplers::new(&module, &names), module, names }
    }

    /// Prints an entry, or says what GLSL lacks for it (TS8015). Each function goes through
    /// `annotate`, which may add the facts of core type inference.
    ///
    /// # Panics
    ///
    /// If the module has no such entry.
    pub fn entry(
        &self,
        id: FuncId,
        annotate: impl Fn(&Function) -> Option<Function>,
    ) -> Result<Shader, Finding> {
        let Glsl { module, names, samplers } = self;
        let function = &**module.function(id);
        let interface = Interface { function, entry: function.entry().expect("an entry"), names };
        let reached = module.reachable([id]);
        crate::capabilities::check(function, &reached)?;
        limits::check(&reached)?;

        let mut needs = Needs::default();
        let texts = reached.iter().map(|function| {
            let annotated = annotate(function);
            let function = annotated.as_ref().unwrap_or(function);
            let (text, own) = functions::print(function, names, samplers, Builtins::Bounded);
            needs.include(own);
            text
        });
        let mut texts: Vec<_> = texts.collect();
        let stand_ins = needs.stand_ins.functions().map(|helper| {
            let (text, own) = functions::print(&helper, names, samplers, Builtins::Native);
            needs.include(own);
            text
        });
        texts.splice(..0, stand_ins);

        let mut globals = Page::new(names, 256);
        let mut speller = Speller { page: &mut globals, aggregates: &mut needs.aggregates };
        let used = module.globals.values().map(|declared| &declared.global);
        let used = used.filter(|global| needs.globals.contains(&global.id));
        let uniform_blocks = used.filter_map(|global| declare(&mut speller, global)).collect();
        let samplers = needs.samplers.iter().map(|number| {
            let merged = samplers.get(*number);
            let text = format!("uniform highp {} {};", merged.type_name(), merged.name);
            globals.lines(&text, merged.texture.origin);
            let levels = needs.level_counts.contains(number).then(|| merged.level_count());
            if let Some(levels) = &levels {
                globals.lines(&format!("uniform highp int {levels};"), merged.texture.origin);
            }
            SamplerUniform {
                levels,
                name: merged.name.clone(),
                texture: merged.texture.source_name.to_string(),
                sampler: merged.sampler.as_ref().map(|sampler| sampler.source_name.to_string()),
            }
        });
        let samplers = samplers.collect();

        let bytes = texts.iter().map(|text| text.text.len() + 1).sum::<usize>() + 2048;
        let mut page = Page::new(names, bytes);
        page.lines(
            "#version 300 es\nprecision highp float;\nprecision highp int;",
            Origin::GENERATED,
        );
        let mut declared = Aggregates::default();
        needs.aggregates.iter().for_each(|ty| aggregate(&mut page, ty, &mut declared));
        page.paragraph(&globals.output);
        page.separate();
        interface.declarations().iter().for_each(|(line, origin)| page.lines(line, *origin));
        needs.helpers.declare(&mut page);
        texts.iter().for_each(|text| page.paragraph(text));
        page.separate();
        page.lines(&interface.main(), function.origin);
        let target_height = interface.reads_position().then(|| TARGET_HEIGHT.to_owned());
        let (text, lines) = (page.output.text, page.output.lines);
        Ok(Shader { text, lines, uniform_blocks, samplers, target_height })
    }
}

fn declare(speller: &mut Speller<'_, '_>, global: &Global) -> Option<UniformBlock> {
    let (name, origin) = (speller.page.names.global(global), global.origin);
    let setting = format!("_override_{name}");
    match global.kind {
        GlobalKind::Uniform => return Some(declare_block(speller, global)),
        GlobalKind::Constant(_) => speller.page.put("const "),
        // Not a `const`: as an index out of range that is an error, even in a branch never taken.
        GlobalKind::Override(default) => {
            speller.page.lines(&format!("#ifndef {setting}"), origin);
            speller.page.put_all(["#define ", &setting, " "]);
            speller.literal(default);
            speller.page.lines("\n#endif", origin);
        }
        _ => {}
    }
    speller.ty(&global.ty);
    speller.page.put_all([" ", name, " = "]);
    match &global.kind {
        GlobalKind::Constant(value) | GlobalKind::Private(Some(value)) => {
            speller.value(value, &global.ty);
        }
        GlobalKind::Override(_) => speller.page.put(&setting),
        _ => speller.zero(&global.ty),
    }
    speller.page.lines(";", origin);
    None
}

fn declare_block(speller: &mut Speller<'_, '_>, uniform: &Global) -> UniformBlock {
    let names = speller.page.names;
    let name = names.global(uniform);
    let block = format!("_block_{name}");
    _ = write!(speller.page, "layout(std140) uniform {block} {{ ");
    let mut member = |ty: &Type, name: &str| {
        speller.ty(ty);
        speller.page.put_all([" ", name, "; "]);
    };
    if let Some(def) = limits::spread_struct(uniform) {
        (0..).zip(&def.fields).for_each(|(at, field)| member(&field.ty, names.field(def, at)));
        speller.page.put_all(["} ", name]);
    } else {
        member(&uniform.ty, name);
        speller.page.put("}");
    }
    speller.page.lines(";", uniform.origin);
    UniformBlock { name: block, binding: uniform.source_name.to_string() }
}

/// Declares a struct, or the wrapper of an array, after those that it holds.
fn aggregate(page: &mut Page<'_>, ty: &Type, declared: &mut Aggregates) {
    if !declared.insert(ty.clone()) {
        return;
    }
    let names = page.names;
    let fields: Vec<(&str, &Type)> = match ty {
        Type::Struct(def) if def.fields.is_empty() => vec![("_empty", &Type::U32)],
        Type::Struct(def) => {
            (0..).zip(&def.fields).map(|(at, field)| (&**names.field(def, at), &field.ty)).collect()
        }
        _ => vec![(WRAPPED, ty)],
    };
    let (mut own, mut inner) = (Page::new(names, 128), Aggregates::default());
    own.lines(&format!("struct {} {{", element_name(ty, names)), Origin::GENERATED);
    for (name, ty) in fields {
        own.put("  ");
        Speller { page: &mut own, aggregates: &mut inner }.ty(ty);
        own.lines(&format!(" {name};"), Origin::GENERATED);
    }
    own.lines("};", Origin::GENERATED);
    inner.iter().for_each(|ty| aggregate(page, ty, declared));
    page.paragraph(&own.output);
}
