//! Remedies as edits.

use std::path::Path;

use serde::Serialize;
use typeshade::Code;
use typeshade::analysis::{Span, SymbolKind, normalised, standard_modules, tokens};

use crate::files::TextEdit;
use crate::ide::Ide;
use crate::imports::{quoted, specifier};
use crate::lexical::{directives, is_word};
use crate::lines::Lines;
use crate::problems::Problem;
use crate::project::Project;
use crate::view::View;

/// One way to mend a problem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fix {
    /// What it mends.
    pub problem: Problem,
    /// What it does.
    pub title: String,
    /// Edits of the problem's file, in source order.
    pub edits: Vec<TextEdit>,
}

/// The unknown name, which a type's arguments may follow, or quotes surround.
fn unknown_name(text: &str, problem: &Problem) -> Option<Span> {
    let fault = problem.span;
    let all = tokens(text.get(fault.range())?);
    let (span, token) = match problem.code {
        Code::UnknownBuiltinValue => {
            all.filter(|(_, token)| token.starts_with(['"', '\''])).last()?
        }
        _ => all.take_while(|(_, token)| !matches!(*token, "<" | ":" | "(" | "as")).last()?,
    };
    let quotes = u32::from(token.starts_with(['"', '\'']));
    let inside = Span { start: span.start + quotes, end: span.end - quotes }.shifted(fault.start);
    text.get(inside.range()).is_some_and(is_word).then_some(inside)
}

/// Puts a line above the one that holds an offset, as deep as that.
pub fn line_above(lines: &Lines, offset: u32, new: &str) -> TextEdit {
    let (start, line) = lines.line(lines.position(offset).line);
    let indentation = &line[..line.len() - line.trim_start().len()];
    TextEdit::insert(start, format!("{indentation}{new}{}", lines.line_break()))
}

/// The `const` of the one variable that a problem says cannot be written.
fn keyword_of_constant(problem: &Problem, view: &View) -> Option<Span> {
    let (_, symbol) = view.declared_at(problem.span.start).filter(|(at, _)| *at == problem.span)?;
    let before = symbol.tables.text[..symbol.span.start as usize].trim_end();
    let start = before.strip_suffix("const").filter(|_| symbol.is_local)?.len();
    Some(Span { start: start as u32, end: before.len() as u32 })
}

/// Whether a shorthand is in a literal, and its variable is not declared.
fn is_unknown_value(view: &View, shorthand: Span) -> bool {
    let meanings = view.meanings(shorthand.start).map(|(_, meanings)| meanings);
    meanings.unwrap_or_default().iter().all(|it| it.kind == SymbolKind::Field)
}

fn own_fixes(
    problem: &Problem,
    lines: &Lines,
    view: Option<&View>,
) -> Vec<(String, Vec<TextEdit>)> {
    let mut fixes = Vec::new();
    if !problem.insertions.is_empty() {
        let mut remedy = problem.remedy.chars();
        let first = remedy.next().into_iter().flat_map(char::to_uppercase);
        fixes.push((first.chain(remedy).collect(), problem.insertions.clone()));
    }
    if let (Some(name), Some(span)) = (&problem.replacement, unknown_name(lines.text(), problem)) {
        // Only one half of a shorthand is wrong.
        let old = &lines.text()[span.range()];
        let text = match view.is_some_and(|view| view.tables.shorthands.contains(&span)) {
            true if view.is_some_and(|it| is_unknown_value(it, span)) => format!("{old}: {name}"),
            true => format!("{name}: {old}"),
            false => name.to_string(),
        };
        fixes.push((format!("Change to `{name}`"), vec![TextEdit { span, text }]));
    }
    let written = view.filter(|_| problem.code == Code::ImmutableWrite);
    if let Some(span) = written.and_then(|view| keyword_of_constant(problem, view)) {
        fixes.push((
            "Declare it with `let`".to_owned(),
            vec![TextEdit { span, text: "let".into() }],
        ));
    }
    if problem.code == Code::SerialLoop {
        let edit = line_above(lines, problem.span.start, "// typeshade: serial");
        fixes.push(("Mark the loop as meant to be serial".to_owned(), vec![edit]));
    }
    if problem.code == Code::MissingDirective && !lines.text().contains("use typeshade") {
        let start = lines.offset_of_character(1, 1);
        let edit = TextEdit::insert(start, format!("\"use typeshade\";{}", lines.line_break()));
        fixes.push(("Add `\"use typeshade\"`".to_owned(), vec![edit]));
    }
    fixes
}

/// Adds a name to the braces of an import from a file, if there is one.
fn import_beside(view: &View, name: &str, file: &Path) -> Option<TextEdit> {
    let from_there = view.tables.modules.iter().filter(|(_, path)| Path::new(&**path) == file);
    let specifiers: Vec<_> = from_there.map(|(span, _)| span.start).collect();
    let first = view.symbols().find(|symbol| {
        symbol.kind == SymbolKind::Import && specifiers.iter().any(|at| symbol.extent.touches(*at))
    })?;
    let mut statement = tokens(first.text(first.extent));
    let (next, _) = statement.nth(1).filter(|(_, token)| *token == "{").and(statement.next())?;
    Some(TextEdit::insert(first.extent.start + next.start, format!("{name}, ")))
}

/// An import on a line of its own, after the directives.
fn import(lines: &Lines, name: &str, from: &str) -> TextEdit {
    let end = directives(lines.text()).last().map_or(0, |(span, _)| span.end);
    TextEdit::insert(
        end,
        format!("{}import {{ {name} }} from {};", lines.line_break(), quoted(from)),
    )
}

impl Ide {
    /// The fixes for the problems that touch a span. An unknown name can be imported from a standard
    /// module, an open shader or one that `project` lists, which is only asked if there is such a name.
    pub fn fixes(&mut self, path: &Path, span: Span, project: impl Project) -> Vec<Fix> {
        let path = &normalised(path);
        self.check(path);
        let Some(lines) = self.lines(path) else { return Vec::new() };
        let is_here = |it: &&Problem| {
            it.path == *path && it.span.start <= span.end && span.start <= it.span.end
        };
        let problems: Vec<_> = self.problems().into_iter().filter(is_here).cloned().collect();
        let mut fixes = Vec::new();
        for problem in problems {
            let mut found = Vec::new();
            let is_unknown = matches!(
                problem.code,
                Code::UnknownName | Code::UnknownFunction | Code::UnknownType
            );
            let name = unknown_name(lines.text(), &problem).filter(|name| {
                is_unknown && !lines.text()[..name.start as usize].trim_end().ends_with('.')
            });
            if let Some(name) = name.map(|name| &lines.text()[name.range()]) {
                for from in self.exporters(path, name, &project) {
                    let title = format!("Import `{name}` from {}", quoted(&from));
                    let folder = path.parent().filter(|_| from.starts_with('.'));
                    let file = normalised(&folder.unwrap_or(Path::new("")).join(&from));
                    let beside = self.view(path).and_then(|view| import_beside(&view, name, &file));
                    found
                        .push((title, vec![beside.unwrap_or_else(|| import(&lines, name, &from))]));
                }
            }
            found.extend(own_fixes(&problem, &lines, self.view(path).as_ref()));
            let fix = |(title, edits)| Fix { problem: problem.clone(), title, edits };
            fixes.extend(found.into_iter().map(fix));
        }
        fixes
    }

    /// The specifiers by which a file can import a name.
    fn exporters(&mut self, path: &Path, name: &str, project: &impl Project) -> Vec<String> {
        let mut shaders = self.shaders(project);
        shaders.retain(|other| {
            other != path && self.files.text(other).is_some_and(|it| it.contains(name))
        });
        let relative = shaders.iter().map(|other| specifier(path, other));
        let mut specifiers: Vec<_> =
            relative.chain(standard_modules().map(str::to_owned)).collect();
        let mut compiler = typeshade::Compiler::with_host(self.options.clone(), self.files.clone());
        // No file of the author's has this name, so a module that imports theirs back is no trouble.
        let asker = path.with_file_name("<import>.ts");
        specifiers.retain(|from| {
            let head = format!("'use typeshade'; import {{ {name}");
            compiler.set_file(&asker, format!("{head} }} from {};", quoted(from)));
            let tables = compiler.snapshot(&asker).ok().and_then(|it| it.tables(&asker).ok()?);
            tables.is_some_and(|tables| tables.definition_at(head.len() as u32 - 1).is_some())
        });
        specifiers
    }
}
