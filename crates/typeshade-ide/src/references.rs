//! Every place that names one declaration, in all the programs of a project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use typeshade::analysis::{Definition, Span, SymbolKind, Tables};
use typeshade::{Compiler, Options};

use crate::files::{FileSpan, Files};
use crate::ide::Ide;
use crate::project::Project;
use crate::view::{View, is_member};

/// A place that names a declaration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    /// The name.
    pub place: FileSpan,
    /// Whether it declares the name.
    pub is_declaration: bool,
}

/// The tables of some files. One file has a row for each program that gives it other types.
pub type Survey = Vec<(PathBuf, Arc<Tables>)>;

/// The tables of every file in the programs that start at some shaders.
pub fn survey(
    files: &Files,
    options: &Options,
    shaders: &BTreeSet<PathBuf>,
    project: &impl Project,
) -> Survey {
    let mut compiler = Compiler::with_host(options.clone(), files.clone());
    let mut survey = Survey::new();
    for shader in shaders.iter().take_while(|_| !project.is_abandoned()) {
        let Ok(snapshot) = compiler.snapshot(shader) else { continue };
        let mut paths = vec![shader.clone()];
        let mut next = 0;
        while let Some(path) = paths.get(next).cloned() {
            next += 1;
            let Ok(Some(tables)) = snapshot.tables(&path) else { continue };
            for (_, imported) in &tables.modules {
                let imported = PathBuf::from(&**imported);
                paths.extend((!paths.contains(&imported)).then_some(imported));
            }
            let is_known = |(own, known): &(PathBuf, Arc<Tables>)| {
                *own == path && known.definitions == tables.definitions
            };
            if !survey.iter().any(is_known) {
                survey.push((path, tables));
            }
        }
    }
    survey
}

fn place(definition: &Definition) -> FileSpan {
    FileSpan { path: PathBuf::from(&*definition.path), span: definition.span }
}

/// A declaration with those that must share its name: overrides, and members that one generic uses.
pub fn family(survey: &Survey, first: FileSpan) -> BTreeSet<FileSpan> {
    let mut ties = Vec::new();
    for (path, tables) in survey {
        for symbol in &tables.symbols {
            let own = || FileSpan { path: path.clone(), span: symbol.span };
            ties.extend(symbol.counterparts.iter().map(|other| [own(), place(other)]));
        }
    }
    let mut uses: Vec<_> = survey
        .iter()
        .flat_map(|(path, tables)| {
            tables.definitions.iter().map(move |(span, it)| (path, *span, it))
        })
        .filter(|(_, _, definition)| is_member(definition.kind))
        .collect();
    uses.sort_by_key(|(path, span, _)| (*span, *path));
    let shared = uses.windows(2).filter(|pair| (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1));
    ties.extend(shared.map(|pair| [place(pair[0].2), place(pair[1].2)]));

    let mut family = BTreeSet::from([first]);
    while let Some(tie) = ties.iter().find(|[a, b]| family.contains(a) != family.contains(b)) {
        family.extend(tie.iter().cloned());
    }
    family
}

/// The declarations of a family and their uses.
pub fn occurrences(survey: &Survey, family: &BTreeSet<FileSpan>) -> BTreeSet<FileSpan> {
    let spans: BTreeSet<Span> = family.iter().map(|member| member.span).collect();
    let mut found = family.clone();
    for (path, tables) in survey {
        let uses = tables.definitions.iter();
        let uses = uses.filter(|(_, it)| spans.contains(&it.span) && family.contains(&place(it)));
        found.extend(uses.map(|(span, _)| FileSpan { path: path.clone(), span: *span }));
    }
    found
}

/// The name at a cursor, and the files in which it may be used.
pub struct Subject {
    pub span: Span,
    pub definition: Definition,
    pub survey: Survey,
    /// The programs that hold those files.
    pub shaders: BTreeSet<PathBuf>,
}

impl Subject {
    pub fn family(&self) -> BTreeSet<FileSpan> {
        family(&self.survey, place(&self.definition))
    }
}

fn references(survey: &Survey, family: &BTreeSet<FileSpan>) -> Vec<Reference> {
    let found = occurrences(survey, family).into_iter();
    found.map(|place| Reference { is_declaration: family.contains(&place), place }).collect()
}

impl Ide {
    pub(crate) fn subject(
        &mut self,
        path: &Path,
        offset: u32,
        project: &impl Project,
    ) -> Option<Subject> {
        let view = self.view(path)?;
        let (span, meanings) = view.meanings(offset)?;
        let definition = meanings.into_iter().next()?;
        let is_property = |it: &typeshade::analysis::Symbol| {
            it.span == definition.span && it.kind == SymbolKind::Field
        };
        let declared = view.declared(&definition)?;
        let stays_inside = declared.is_local && !declared.tables.symbols.iter().any(is_property);
        let own = PathBuf::from(&*view.path);
        let mut shaders = if stays_inside { BTreeSet::new() } else { self.shaders(project) };
        shaders.insert(own);
        let survey = survey(&self.files, &self.options, &shaders, project);
        Some(Subject { span, definition, survey, shaders })
    }

    /// The places that name what the cursor is on, in the programs that start at the open shaders
    /// and at those of `project`. A member comes with those that override it or that it overrides.
    pub fn references(
        &mut self,
        path: &Path,
        offset: u32,
        project: impl Project,
    ) -> Vec<Reference> {
        let subject = self.subject(path, offset, &project);
        let mut found = subject.map(|it| references(&it.survey, &it.family())).unwrap_or_default();
        found.retain(|reference| self.files.text(&reference.place.path).is_some());
        found
    }

    /// Those places in the cursor's own file.
    pub fn references_in_file(&mut self, path: &Path, offset: u32) -> Vec<Reference> {
        let in_file = |view: View| {
            let own = PathBuf::from(&*view.path);
            let first = place(view.meanings(offset)?.1.first()?);
            let survey = vec![(own.clone(), view.tables)];
            let mut found = references(&survey, &family(&survey, first));
            found.retain(|reference| reference.place.path == own);
            Some(found)
        };
        self.view(path).and_then(in_file).unwrap_or_default()
    }
}
