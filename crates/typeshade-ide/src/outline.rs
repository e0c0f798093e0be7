//! The declarations of a file, as a tree.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use typeshade::analysis::{Span, SymbolKind, tokens};
use typeshade::runtime::CallableKind;
use typeshade::{Compiler, Program};

use crate::description::declaration;
use crate::highlighting::Kind;
use crate::ide::Ide;
use crate::project::Project;
use crate::view::{Declared, View};

/// A declaration in an outline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Item {
    /// Its name.
    pub name: String,
    /// What it declares.
    pub kind: Kind,
    /// Its declaration on one line.
    pub detail: String,
    /// Where its name stands.
    pub span: Span,
    /// Its whole text.
    pub extent: Span,
    /// The declarations inside it.
    pub children: Vec<Item>,
}

/// A function that a file exports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Export {
    /// Where its name stands.
    pub span: Span,
    /// Whether [`Ide::run`] can run it.
    pub can_run: bool,
    /// Whether it is a vertex or fragment entry.
    pub has_glsl: bool,
}

fn is_listed(symbol: &Declared) -> bool {
    let is_import = || tokens(symbol.text(symbol.extent)).next().is_some_and(|it| it.1 == "import");
    match symbol.kind {
        SymbolKind::Function => true,
        SymbolKind::TypeParameter | SymbolKind::Import => false,
        SymbolKind::Namespace => !is_import(),
        _ => !symbol.is_local && !symbol.name.is_empty(),
    }
}

fn items(view: &View) -> Vec<Item> {
    let mut inner = vec![Vec::new(); view.tables.symbols.len()];
    let mut top = Vec::new();
    let listed: Vec<_> = view.symbols().filter(is_listed).collect();
    // A symbol comes before those inside it.
    for symbol in listed.iter().rev() {
        let mut children: Vec<Item> = std::mem::take(&mut inner[symbol.position]);
        children.sort_by_key(|child| child.span);
        symbol.parent.map_or(&mut top, |parent| &mut inner[parent]).push(Item {
            name: symbol.name.to_string(),
            kind: symbol.kind.into(),
            detail: declaration(symbol),
            span: symbol.span,
            extent: symbol.extent,
            children,
        });
    }
    top.sort_by_key(|item| item.span);
    top
}

/// The name by which a host calls each function of a file, by the offset of the function's own name.
pub fn export_names<'p>(program: &'p Program, path: &str) -> FxHashMap<u32, &'p str> {
    let module = program.module();
    let exports = module.exports.iter().rev().filter_map(|(name, id)| {
        let (file, span) = module.sources.span(module.functions.get(id)?.origin)?;
        (*file.path == *path).then_some((span.start, name.as_str()))
    });
    exports.collect()
}

/// Whether the letters of a query occur in a name in their order, in either case.
fn matches(query: &str, name: &str) -> bool {
    let mut letters = name.chars().flat_map(char::to_lowercase);
    query.chars().flat_map(char::to_lowercase).all(|wanted| letters.any(|letter| letter == wanted))
}

impl Ide {
    /// The declarations of a file, in source order, without parameters and local variables.
    pub fn outline(&mut self, path: &Path) -> Vec<Item> {
        self.view(path).as_ref().map(items).unwrap_or_default()
    }

    /// The name of the function or method around a cursor.
    pub fn function_name(&mut self, path: &Path, offset: u32) -> Option<String> {
        Some(self.view(path)?.function_at(offset)?.name.to_string())
    }

    /// The exports of a file that a host can call; none while it has errors.
    pub fn exports(&mut self, path: &Path) -> Vec<Export> {
        use CallableKind::*;
        let program = self.own_root(path).and_then(|root| root.program().ok());
        let Some((program, view)) = program.zip(self.view(path)) else { return Vec::new() };
        let [runnable, drawn] = [&[Function, Kernel, Compute, Vertex][..], &[Vertex, Fragment]]
            .map(|kinds| FxHashSet::from_iter(program.callable_names(kinds)));
        let functions =
            view.symbols().filter(|it| it.kind == SymbolKind::Function && it.parent.is_none());
        let names = export_names(&program, &view.path);
        let exports = functions.filter_map(|function| {
            let (span, name) = (function.span, *names.get(&function.span.start)?);
            Some(Export { span, can_run: runnable.contains(name), has_glsl: drawn.contains(name) })
        });
        exports.filter(|export| export.can_run || export.has_glsl).collect()
    }

    /// The declarations that match a query, in the open shaders and those of `project`.
    pub fn search(&mut self, query: &str, project: impl Project) -> Vec<(PathBuf, Item)> {
        let mut found = Vec::new();
        let mut compiler = Compiler::with_host(self.options.clone(), self.files.clone());
        let may_match = |path: &PathBuf| {
            let text = self.files.text(path).unwrap_or_default();
            tokens(&text).any(|(_, token)| matches(query, token))
        };
        let shaders = self.shaders(&project).into_iter().take_while(|_| !project.is_abandoned());
        for path in shaders.filter(may_match) {
            let view = compiler.snapshot(&path).ok().and_then(|snapshot| View::of(snapshot, &path));
            let mut waiting = view.as_ref().map(items).unwrap_or_default();
            waiting.reverse();
            while let Some(mut item) = waiting.pop() {
                waiting.extend(item.children.drain(..).rev());
                found.extend(matches(query, &item.name).then(|| (path.clone(), item)));
            }
        }
        found
    }
}
