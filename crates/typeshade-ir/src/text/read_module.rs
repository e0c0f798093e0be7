//! Reads declarations, and the positions of a stored module.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_diagnostics::{Excerpt, FileMap, SourceFile};

use super::cursor::{Cursor, Label, ParseError, Parsed};
use super::read_body::BodyReader;
use super::read_scope::{DefaultOrigin, Scope, look_up};
use super::spelling::VERSION;
use crate::wrappers::{WRAPPER_WORDS, wrapper_id};
use crate::*;

impl Module {
    /// Reads what a module prints as, or what [`Module::to_stored`] gives.
    ///
    /// ```
    /// use typeshade_ir::{Module, Sugar, verify};
    ///
    /// let text = "\
    /// struct Ray { from: vec3, along: vec3 }
    /// storage read_write hits: array<f32> at(0, 0)
    ///
    /// fn Ray_at(ray.0: Ray, t.1: f32) -> vec3 as \"Ray.at\" {
    ///   hits[0u] += 1.0f
    ///   return ray.0.from + (ray.0.along * t.1)
    /// }
    /// ";
    /// let module = Module::parse("ray.ir", text)?;
    /// verify(&module, Sugar::Removed)?;
    /// assert_eq!(module.to_string(), text);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// - A line holds one statement or declaration, and `//` begins a comment. Structs and functions
    ///   come before their uses.
    /// - A local carries its number, a literal its type, and a nested operator its brackets.
    /// - `f'2` is the second thing named `f`, an odd name is in backticks, and `as` gives the
    ///   author's spelling. `generated` marks what the compiler made up.
    /// - `optional`, `stack` or `tuple` after a struct says what it [stands for](Type::wrapper).
    /// - The types of expressions are worked out, and so are effects unless `effects(...)` gives them.
    /// - A node's origin is its place in the text, under the name `path`. In stored text it is the
    ///   `@NUMBER` beside it, which a `file` block places in the source by line, column and offset.
    ///
    /// Ids get new values, and nodes that no statement reaches are gone. The result is not yet
    /// checked by [`verify`].
    ///
    /// # Errors
    ///
    /// At the first thing that is misspelled, is not declared, or has no type.
    pub fn parse(path: &str, text: &str) -> Result<Module, ParseError> {
        let mut reader = ModuleReader::new(text);
        if i32::try_from(text.len()).is_err() {
            return Err(ParseError {
                line: 1,
                column: 1,
                message: "the text is over 2 GiB".into(),
            });
        }
        reader.declarations()?;
        let ModuleReader { scope, mut module, .. } = reader;
        if !scope.spans.is_empty() {
            let items = [(Scope::TEXT_ITEM, (0, scope.spans.into()))].into_iter().collect();
            let source = SourceFile::new(path.into(), text.into());
            module.sources.files.push(Arc::new(FileMap { source, items }));
        }
        Ok(module)
    }
}

/// What stands before the keyword of a declaration.
#[derive(Clone, Copy)]
struct Head<'t> {
    start: Cursor<'t>,
    origin: Option<Origin>,
    is_generated: bool,
}

struct ModuleReader<'t> {
    scope: Scope<'t>,
    module: Module,
    /// The inputs and outputs of the entry that is to come.
    inputs: Vec<StageValue>,
    outputs: Vec<StageValue>,
    /// Each workgroup array, and where it names the override of its length, which may come later.
    lengths: Vec<(Label, Cursor<'t>)>,
    /// The ids so far, each with the kind of thing that has it.
    ids: FxHashSet<(Declaration, u64)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Declaration {
    Struct,
    Global,
    Function,
}

impl<'t> ModuleReader<'t> {
    fn new(text: &'t str) -> Self {
        ModuleReader {
            scope: Scope::new(text),
            module: Module::default(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            lengths: Vec::new(),
            ids: FxHashSet::default(),
        }
    }

    fn cursor(&mut self) -> &mut Cursor<'t> {
        &mut self.scope.cursor
    }

    fn declarations(&mut self) -> Parsed<()> {
        self.cursor().skip_empty_lines();
        let is_stored = self.cursor().eat_keyword("stored");
        if is_stored {
            self.version()?;
        }
        while !self.cursor().rest().is_empty() {
            let head = Head {
                start: self.scope.cursor,
                origin: self.scope.origin_prefix()?,
                is_generated: self.cursor().eat_keyword("generated"),
            };
            self.scope.default_origin = if is_stored || head.is_generated {
                DefaultOrigin::Generated
            } else {
                DefaultOrigin::Text
            };
            self.declaration(head)?;
            self.cursor().end_line()?;
        }
        self.refuse_stage_values()?;
        self.resolve_lengths()
    }

    fn version(&mut self) -> Parsed<()> {
        let start = self.scope.cursor;
        let version = self.cursor().quoted('"')?;
        if version != VERSION {
            return Err(
                start.error(format!("version {version} stored this, but this is {VERSION}"))
            );
        }
        self.cursor().end_line()
    }

    fn declaration(&mut self, head: Head<'t>) -> Parsed<()> {
        let start = self.scope.cursor;
        match self.cursor().keyword() {
            "enable" => self.module.enables.push(self.scope.cursor.name()?),
            "derivative_uniformity" => {
                self.module.derivative_uniformity = Some(self.cursor().name()?)
            }
            "struct" => self.struct_type(head)?,
            "input" => self.stage_value(head).map(|value| self.inputs.push(value))?,
            "output" => self.stage_value(head).map(|value| self.outputs.push(value))?,
            "export" => {
                let name = self.cursor().name()?;
                self.cursor().expect("=")?;
                self.module.exports.insert(name, self.scope.function()?.id);
            }
            "file" => self.file()?,
            "fn" | "kernel" | "vertex" | "fragment" | "compute" => {
                self.scope.cursor = start;
                self.function(head)?;
            }
            word @ ("const" | "override" | "private" | "workgroup" | "uniform" | "storage"
            | "handle") => self.global(head, word)?,
            _ => return Err(start.expected("a declaration")),
        }
        Ok(())
    }

    fn origin(&mut self, head: Head<'t>) -> Origin {
        head.origin.unwrap_or_else(|| self.scope.origin_since(head.start))
    }

    /// A pass finds what it generated by the id of its name, so the first of that name has it again.
    fn new_id(&mut self, declaration: Declaration, head: Head<'t>, (name, _): &Label) -> u64 {
        let count = self.ids.len() as u64;
        let id = match FuncId::generated(name).0 {
            _ if !head.is_generated => count,
            named if self.ids.contains(&(declaration, named)) => FuncId::generated((name, count)).0,
            named => named,
        };
        self.ids.insert((declaration, id));
        id
    }

    fn struct_type(&mut self, head: Head<'t>) -> Parsed<()> {
        let label = fresh_label(&mut self.scope.cursor, &self.scope.structs)?;
        let source_name = self.scope.alias(&label.0)?;
        self.cursor().expect("{")?;
        let mut fields = Vec::new();
        while self.cursor().has_item(fields.len(), "}")? {
            let name = self.cursor().name()?;
            self.cursor().expect(":")?;
            let ty = self.scope.ty()?;
            let align = self.cursor().number_attribute("align")?;
            fields.push(Field { name, ty, align, size: self.cursor().number_attribute("size")? });
        }
        let mut id = StructId(self.new_id(Declaration::Struct, head, &label));
        let at_mark = self.scope.cursor;
        let mark = WRAPPER_WORDS.into_iter().find(|(word, _)| self.cursor().eat_keyword(word));
        if let Some((word, wrapper)) = mark {
            id = wrapper_id(wrapper, &fields, id)
                .filter(|id| self.ids.insert((Declaration::Struct, id.0)))
                .ok_or_else(|| at_mark.error(format!("this is no {word}, or repeats another")))?;
        }
        let def = StructType::new(id, label.0.clone(), source_name, fields);
        self.scope.structs.insert(label, def);
        Ok(())
    }

    fn global(&mut self, head: Head<'t>, word: &str) -> Parsed<()> {
        let writable = self.cursor().eat_keyword("read_write");
        let label = fresh_label(&mut self.scope.cursor, &self.scope.globals)?;
        let source_name = self.scope.alias(&label.0)?;
        self.cursor().expect(":")?;
        let ty = self.scope.ty()?;
        let kind = match word {
            "const" => {
                GlobalKind::Constant(self.cursor().expect("=").and_then(|()| self.scope.value(0))?)
            }
            "override" => GlobalKind::Override(
                self.cursor().expect("=").and_then(|()| self.cursor().literal())?,
            ),
            "private" => GlobalKind::Private(
                self.cursor().eat("=").then(|| self.scope.value(0)).transpose()?,
            ),
            "workgroup" => {
                if self.cursor().eat_keyword("of") {
                    self.cursor().expect_keyword("length")?;
                    self.lengths.push((label.clone(), self.scope.cursor));
                    self.cursor().label()?;
                }
                GlobalKind::Workgroup { length: None }
            }
            "uniform" => GlobalKind::Uniform,
            "storage" => GlobalKind::Storage,
            _ => GlobalKind::Handle,
        };
        let slot =
            self.cursor().eat_keyword("at").then(|| self.cursor().bracketed(slot)).transpose()?;
        let id = GlobalId(self.new_id(Declaration::Global, head, &label));
        let origin = self.origin(head);
        let global = Arc::new(Global { id, name: label.0.clone(), source_name, ty, kind, origin });
        self.module.declare(global.clone(), slot, writable);
        self.scope.globals.insert(label, global);
        Ok(())
    }

    fn resolve_lengths(&mut self) -> Parsed<()> {
        for (label, start) in self.lengths.drain(..) {
            let length = look_up(&mut { start }, &self.scope.globals, "global")?;
            if !matches!(length.kind, GlobalKind::Override(_)) {
                return Err(start.error(format!("`{}` is not an override", length.name)));
            }
            let kind = GlobalKind::Workgroup { length: Some(length) };
            let array = Arc::new(Global { kind, ..Global::clone(&self.scope.globals[&label]) });
            self.module.globals[&array.id].global = array.clone();
            self.scope.globals.insert(label, array);
        }
        Ok(())
    }

    fn stage_value(&mut self, head: Head<'t>) -> Parsed<StageValue> {
        let cursor = self.cursor();
        cursor.expect("(")?;
        let param = cursor.integer()?;
        let field = cursor.eat(",").then(|| cursor.integer()).transpose()?;
        cursor.expect(")")?;
        let name = cursor.name()?;
        cursor.expect(":")?;
        let ty = self.scope.ty()?;
        let io = io(self.cursor())?;
        Ok(StageValue { param, field, name, ty, io, origin: self.origin(head) })
    }

    fn refuse_stage_values(&self) -> Parsed<()> {
        match self.inputs.is_empty() && self.outputs.is_empty() {
            true => Ok(()),
            false => Err(self.scope.cursor.expected("the entry of these inputs and outputs")),
        }
    }

    fn role(&mut self) -> Parsed<Role> {
        let stages = [Stage::Vertex, Stage::Fragment, Stage::Compute];
        let Some(stage) = stages.into_iter().find(|stage| self.cursor().eat_keyword(stage.name()))
        else {
            self.refuse_stage_values()?;
            let cursor = self.cursor();
            if !cursor.eat_keyword("kernel") {
                return Ok(Role::Plain);
            }
            let workgroup_size =
                cursor.is_at("(").then(|| cursor.bracketed(Cursor::integer)).transpose()?;
            return Ok(Role::Kernel { workgroup_size });
        };
        let mut workgroup_size = [1; 3].map(Extent::Fixed);
        if self.cursor().eat("(") {
            for (extent, after) in workgroup_size.iter_mut().zip([",", ",", ")"]) {
                *extent = match self.cursor().is_at_number() {
                    true => Extent::Fixed(self.cursor().integer()?),
                    false => Extent::Override(self.scope.global()?),
                };
                self.cursor().expect(after)?;
            }
        }
        let inputs = std::mem::take(&mut self.inputs);
        let outputs = std::mem::take(&mut self.outputs);
        Ok(Role::Entry(Box::new(Entry { stage, workgroup_size, inputs, outputs })))
    }

    fn function(&mut self, head: Head<'t>) -> Parsed<()> {
        self.resolve_lengths()?;
        let role = self.role()?;
        self.cursor().expect_keyword("fn")?;
        let label = fresh_label(&mut self.scope.cursor, &self.scope.functions)?;
        let id = FuncId(self.new_id(Declaration::Function, head, &label));
        let empty = Function::new(id, label.0.clone(), Type::Void, self.origin(head));
        let mut reader = BodyReader::new(&mut self.scope, Function { role, ..empty });
        reader.parameters()?;
        if reader.scope.cursor.eat("->") {
            reader.function.signature_mut().result = reader.scope.ty()?;
        }
        reader.function.signature_mut().source_name = reader.scope.alias(&label.0)?;
        let effects = reader.scope.effects()?;
        let body = reader.block()?;
        let mut function = reader.finish(body);
        match effects {
            Some(effects) => function.signature_mut().effects = effects,
            None => function.refresh_effects(),
        }
        self.scope.functions.insert(label, function.signature.clone());
        self.module.insert(function);
        Ok(())
    }

    fn file(&mut self) -> Parsed<()> {
        let path = self.cursor().quoted('"')?;
        self.cursor().expect("{")?;
        self.cursor().end_line()?;
        let mut excerpts = Vec::new();
        while let Some(origin) = self.scope.origin_prefix()? {
            let cursor = self.cursor();
            let line = cursor.integer()?;
            cursor.expect(":")?;
            let column = cursor.integer()?;
            let start = cursor.integer()?;
            let text = if cursor.is_at_line_end() { String::new() } else { cursor.quoted('"')? };
            cursor.end_line()?;
            excerpts.push((origin.item, Excerpt { start, line, column, text }));
        }
        self.module.sources.files.push(Arc::new(FileMap::of_excerpts(path.into(), excerpts)));
        self.cursor().expect("}")
    }
}

fn fresh_label<T>(cursor: &mut Cursor<'_>, declared: &FxHashMap<Label, T>) -> Parsed<Label> {
    let start = *cursor;
    let label = cursor.label()?;
    if declared.contains_key(&label) {
        return Err(start.error(format!("`{}` is declared twice", label.0)));
    }
    Ok(label)
}

fn slot(cursor: &mut Cursor<'_>) -> Parsed<Slot> {
    let group = cursor.integer()?;
    cursor.expect(",")?;
    Ok(Slot { group, binding: cursor.integer()? })
}

fn io(cursor: &mut Cursor<'_>) -> Parsed<Io> {
    let Some(location) = cursor.number_attribute("location")? else {
        cursor.expect_keyword("builtin")?;
        let named =
            |word: &str| BuiltinValue::ALL.iter().copied().find(|value| value.name() == word);
        let value = cursor.bracketed(|cursor| cursor.word_among("a builtin value", named))?;
        return Ok(Io::Builtin { value, invariant: cursor.eat_keyword("invariant") });
    };
    let mut interpolate = Vec::new();
    if cursor.eat_keyword("interpolate") {
        cursor.expect("(")?;
        while cursor.has_item(interpolate.len(), ")")? {
            interpolate.push(cursor.name()?);
        }
    }
    Ok(Io::Location { location, interpolate, blend_src: cursor.number_attribute("blend_src")? })
}
