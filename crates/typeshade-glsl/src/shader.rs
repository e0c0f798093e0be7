//! One entry's whole text, and what a host needs to bind it.

use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use typeshade_diagnostics::Finding;
use typeshade_emit::{Builtins, HelperTexts, Names, Naming, Page};
use typeshade_ir::*;
use typeshade_passes::stages::CoreTypes;
use typeshade_passes::{Afresh, Ask, AskLowering, Summarised, Target, Work};

use crate::expressions::has_guards;
use crate::functions::{self, Printed};
use crate::lexicon::LEXICON;
use crate::printer::Needs;
use crate::refusal::{Fault, Refusal};
use crate::samplers::Samplers;
use crate::spelling::{Aggregates, Speller, WRAPPED, element_name};
use crate::stage::{Interface, TARGET_HEIGHT};
use crate::text::{FunctionText, GlslText};
use crate::{capabilities, limits};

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

/// Which of the guards on integer operators the text keeps (Rule 11.5).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guards {
    /// All that no constant shows to be needless.
    All,
    /// Those that core type inference does not remove either (Rule 11.20).
    Unproved,
}

/// Room for what a shader declares besides its functions.
const DECLARATION_BYTES: usize = 2048;

static HELPER_TEXTS: HelperTexts<Printed> = HelperTexts::empty();

/// A module made ready for GLSL. Its entries agree on every name, so any two of them link.
#[derive(Debug)]
pub struct Glsl {
    desugared: Arc<Summarised>,
    naming: Naming,
    samplers: Arc<Samplers>,
}

/// Whether a function of a lowered module may hold some work.
fn may_hold(desugared: &Summarised, id: FuncId, function: &Arc<Function>, work: Work) -> bool {
    desugared.summary(id, function).is_none_or(|summary| summary.work.contains(work))
}

/// Refuses an entry that needs a capability, and names each one; or else the first thing that is too
/// large. `texts` are those of all that it runs, each after its callees.
fn check(interface: &Interface<'_>, texts: &[Arc<FunctionText>]) -> Result<(), Refusal> {
    let refusal = |function: &Function, origin, fault| Refusal {
        name: function.signature.source_name.clone(),
        origin,
        fault,
    };
    let mut missing = OrderedMap::default();
    let own = capabilities::of_entry(interface.function, interface.entry);
    for (capability, origin) in own.iter().chain(texts.iter().flat_map(|text| &text.missing)) {
        missing.entry(*capability).or_insert(*origin);
    }
    if let Some((_, &origin)) = missing.first() {
        return Err(refusal(
            interface.function,
            origin,
            Fault::Needs(missing.into_keys().collect()),
        ));
    }
    // A chain is never longer than the list of functions.
    let may_be_deep = texts.len() > limits::CALL_DEPTH as usize;
    let mut depths = FxHashMap::<FuncId, u32>::default();
    depths.reserve(if may_be_deep { texts.len() } else { 0 });
    for text in texts {
        text.too_large.clone().map_or(Ok(()), Err)?;
        if may_be_deep {
            let depth = 1 + text.callees.iter().map(|callee| depths[callee]).max().unwrap_or(0);
            if depth > limits::CALL_DEPTH {
                let fault = Fault::CallDepth(limits::CALL_DEPTH);
                return Err(refusal(&text.function, text.function.origin, fault));
            }
            depths.insert(text.id, depth);
        }
    }
    Ok(())
}

/// A step of the walk from an entry.
enum Visit {
    Enter(FuncId),
    Leave(Arc<FunctionText>),
}

impl Glsl {
    /// Lowers a desugared module.
    pub fn new(desugared: &Module) -> Glsl {
        Glsl::after(None, Arc::new(Summarised::new(desugared)), None, &mut Afresh)
    }

    /// Lowers a desugared module, and keeps the names of an earlier version where they still hold.
    pub fn after(
        earlier: Option<&Glsl>,
        desugared: Arc<Summarised>,
        exact: Option<typeshade_passes::Exact>,
        stages: &mut impl AskLowering,
    ) -> Glsl {
        let module = desugared.lower_for_glsl(exact, stages);
        let naming = Naming::new(module, &LEXICON, earlier.map(|earlier| &earlier.naming));
        let Naming { module, names } = &naming;
        let has_handles = module.globals.values().any(|it| it.global.kind == GlobalKind::Handle);
        let sampling = module.functions.iter().filter(|(id, function)| {
            has_handles && may_hold(&desugared, **id, function, Work::HANDLES)
        });
        let samplers = Samplers::new(sampling.map(|(_, function)| &**function), names);
        let equal = earlier.filter(|earlier| *earlier.samplers == samplers);
        let samplers = equal.map_or_else(|| Arc::new(samplers), |earlier| earlier.samplers.clone());
        Glsl { desugared, naming, samplers }
    }

    /// The texts of a function and of all that it calls, each after its callees.
    fn texts(
        &self,
        root: FuncId,
        guards: Guards,
        stages: &mut (impl Ask<GlslText> + Ask<CoreTypes>),
    ) -> Vec<Arc<FunctionText>> {
        let functions = &self.naming.module.functions;
        let stage = GlslText { names: self.naming.names.clone(), samplers: self.samplers.clone() };
        let mut entered = vec![false; functions.len()];
        let mut texts = Vec::new();
        let mut pending = vec![Visit::Enter(root)];
        while let Some(visit) = pending.pop() {
            let id = match visit {
                Visit::Enter(id) => id,
                Visit::Leave(text) => {
                    texts.push(text);
                    continue;
                }
            };
            let (position, _, function) =
                functions.get_full(&id).expect("a module has its callees");
            if std::mem::replace(&mut entered[position], true) {
                continue;
            }
            let infers = guards == Guards::Unproved
                && may_hold(&self.desugared, id, function, Work::GUARDS)
                && has_guards(function);
            let tagged = infers.then(|| stages.ask(&CoreTypes(Target::Lenient), function));
            let text = stages.ask_about(&stage, id, tagged.as_ref().unwrap_or(function));
            pending.push(Visit::Leave(text.clone()));
            pending.extend(text.reached().iter().rev().map(|callee| Visit::Enter(*callee)));
        }
        texts
    }

    /// Prints an entry, or says what GLSL lacks for it (TS8015).
    ///
    /// # Panics
    ///
    /// If the module has no such entry.
    pub fn entry(
        &self,
        id: FuncId,
        guards: Guards,
        stages: &mut (impl Ask<GlslText> + Ask<CoreTypes>),
    ) -> Result<Shader, Finding> {
        let Naming { module, names } = &self.naming;
        let function = &**module.function(id);
        let interface = Interface { function, entry: function.entry().expect("an entry"), names };
        let texts = self.texts(id, guards, stages);
        check(&interface, &texts).map_err(|refusal| refusal.finding())?;
        Ok(self.assemble(&interface, &texts))
    }

    fn assemble(&self, interface: &Interface<'_>, texts: &[Arc<FunctionText>]) -> Shader {
        let Glsl { naming: Naming { module, names }, samplers, .. } = self;
        let mut needs = Needs::default();
        texts.iter().for_each(|text| needs.include(&text.printed.needs));
        let stand_ins = HELPER_TEXTS.of(&needs.stand_ins, |helper| {
            functions::print(helper, &Names::default(), &Samplers::default(), Builtins::Native)
        });
        stand_ins.iter().for_each(|stand_in| needs.include(&stand_in.needs));
        let own = texts.iter().map(|text| &text.printed.output);
        let texts = stand_ins.iter().map(|stand_in| &stand_in.output).chain(own);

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

        let bytes =
            texts.clone().map(|text| text.text.len() + 1).sum::<usize>() + DECLARATION_BYTES;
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
        texts.for_each(|text| page.paragraph(text));
        page.separate();
        page.lines(&interface.main(), interface.function.origin);
        let target_height = interface.reads_position().then(|| TARGET_HEIGHT.to_owned());
        let text = page.output.text;
        let lines = page.output.lines;
        Shader { text, lines, uniform_blocks, samplers, target_height }
    }
}

fn declare(speller: &mut Speller<'_, '_>, global: &Global) -> Option<UniformBlock> {
    let name = speller.page.names.global(global);
    let origin = global.origin;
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
    let mut own = Page::new(names, 128);
    let mut inner = Aggregates::default();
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
