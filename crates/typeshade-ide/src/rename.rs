//! Renames a declaration everywhere, or says why that would change the program.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use typeshade::Code;
use typeshade::analysis::{Span, SymbolKind, Tables, tokens};

use crate::files::{FileSpan, Files, TextEdit};
use crate::ide::Ide;
use crate::lexical::is_word;
use crate::problems::Problem;
use crate::references::{Subject, family, occurrences, survey};
use crate::root::{Refusal, Root};

/// The edits of each file, in source order.
pub type FileEdits = BTreeMap<PathBuf, Vec<TextEdit>>;

fn is_member(kind: SymbolKind) -> bool {
    matches!(kind, SymbolKind::Field | SymbolKind::Method | SymbolKind::Accessor)
}

fn is_explained(tables: &Tables, word: Span) -> bool {
    let has = |span: &Span| span.end == word.end;
    tables.definitions.iter().any(|(span, _)| has(span))
        || tables.predeclared.iter().any(|(span, _)| has(span))
        || tables.symbols.iter().any(|symbol| has(&symbol.span))
}

/// The edit of one occurrence. A shorthand is spelled out, unless both its halves are renamed.
fn edit(
    tables: &Tables,
    span: Span,
    family: &BTreeSet<FileSpan>,
    names: [&str; 2],
) -> (TextEdit, u32) {
    let [old, new] = names;
    let is_renamed = |of_field: bool| {
        let mut meanings = tables.definitions.iter().filter(|(at, _)| *at == span);
        meanings.any(|(_, it)| {
            (it.kind == SymbolKind::Field) == of_field
                && family.iter().any(|own| own.span == it.span && own.path == Path::new(&*it.path))
        })
    };
    let (text, skipped) = match (tables.shorthands.contains(&span), is_renamed(true)) {
        (true, true) if !is_renamed(false) => (format!("{new}: {old}"), 0),
        (true, false) => (format!("{old}: {new}"), old.len() + 2),
        _ => (new.to_owned(), 0),
    };
    (TextEdit { span, text }, skipped as u32)
}

/// Where an offset is after some edits.
fn moved(edits: &FileEdits, path: &Path, offset: u32) -> u32 {
    let before = edits.get(path).into_iter().flatten().filter(|edit| edit.span.end <= offset);
    before.fold(offset, |offset, edit| {
        offset + edit.text.len() as u32 - edit.span.range().len() as u32
    })
}

impl Ide {
    /// The name at a cursor, if it is the author's to rename.
    pub fn renamable(&mut self, path: &Path, offset: u32) -> Result<Span, Refusal> {
        let view = self.view(path).ok_or("this file is not a shader")?;
        let Some((span, meanings)) = view.meanings(offset) else {
            return Err(match view.predeclared_at(offset) {
                Some((_, name)) => Refusal(format!("`{name}` is part of the language")),
                None => "there is no declared name here".into(),
            });
        };
        let home = Path::new(&*meanings[0].path);
        let is_foreign =
            self.files.text(home).is_none() || home.iter().any(|step| step == "node_modules");
        let name = &view.tables.text[span.range()];
        let is_alias = || view.declared(&meanings[0]).is_some_and(|declared| declared.name != name);
        if meanings[0].kind == SymbolKind::Constructor {
            return Err("a constructor has no name of its own; rename its class".into());
        } else if is_foreign && !is_alias() && home != Path::new(&*view.path) {
            let remedy = format!("import it as `{name} as other`");
            return Err(Refusal(format!("`{name}` belongs to a package; {remedy}")));
        }
        Ok(span)
    }

    /// The edits that give the name at a cursor a new one, in the programs that start at the open
    /// shaders and at those of `project`. An alias from `as` is renamed apart from its original.
    ///
    /// # Errors
    ///
    /// If the edited programs would have a new error, or a name in them would mean something else.
    pub fn rename(
        &mut self,
        path: &Path,
        offset: u32,
        new: &str,
        project: &[PathBuf],
    ) -> Result<FileEdits, Refusal> {
        self.renamable(path, offset)?;
        if !is_word(new.strip_prefix('#').unwrap_or(new)) {
            return Err(Refusal(format!("`{new}` is not a name")));
        }
        let mut subject =
            self.subject(path, offset, project).ok_or("there is no declared name here")?;
        let text = self.lines(path).ok_or("the file cannot be read")?;
        let old = &text.text()[subject.span.range()];
        let family = subject.family();
        let all = occurrences(&subject.survey, &family);
        let mut edits = FileEdits::new();
        // How far into its edit each occurrence then stands.
        let mut skips = BTreeMap::new();
        for place in &all {
            let Some((_, tables)) = subject.survey.iter().find(|(path, _)| *path == place.path)
            else {
                continue;
            };
            if tables.text[place.span.range()] == *old {
                let (edit, skipped) = edit(tables, place.span, &family, [old, new]);
                edits.entry(place.path.clone()).or_default().push(edit);
                skips.insert(place, skipped);
            }
        }
        let errors = self.errors(&self.files, &mut subject.shaders, &edits);
        self.refuse_unread_uses(&subject, old, &errors)?;

        let after = self.files.fork();
        for (path, edits) in &edits {
            let text = after.text(path).ok_or("a file that uses the name cannot be read")?;
            after.open().insert(path.clone(), TextEdit::apply(&text, edits).into());
        }
        let was_there = |found: &Problem| {
            errors.iter().any(|known| {
                (&known.path, known.code) == (&found.path, found.code)
                    && moved(&edits, &known.path, known.span.start) == found.span.start
            })
        };
        if let Some(error) =
            self.errors(&after, &mut subject.shaders, &edits).iter().find(|it| !was_there(it))
        {
            let place = describe(&after, &error.path, error.span);
            return Err(Refusal(format!("that would make an error at {place}: {}", error.message)));
        }
        let now = |place: &FileSpan| {
            let start =
                moved(&edits, &place.path, place.span.start) + skips.get(place).unwrap_or(&0);
            let length =
                if skips.contains_key(place) { new.len() } else { place.span.range().len() };
            FileSpan { path: place.path.clone(), span: Span { start, end: start + length as u32 } }
        };
        let later = survey(&after, &self.options, &subject.shaders);
        let first = now(family.first().expect("a family has its first member"));
        let expected = all.iter().map(now).collect();
        let found = occurrences(&later, &self::family(&later, first));
        let surveyed = |place: &&FileSpan| later.iter().any(|(path, _)| *path == place.path);
        match found.symmetric_difference(&expected).find(surveyed) {
            Some(place) => {
                let place = describe(&after, &place.path, place.span);
                Err(Refusal(format!("`{new}` would then mean something else at {place}")))
            }
            None => Ok(edits),
        }
    }

    /// The errors of the programs that hold an edited file. The other shaders are dropped.
    fn errors(
        &self,
        files: &Files,
        shaders: &mut BTreeSet<PathBuf>,
        edits: &FileEdits,
    ) -> Vec<Problem> {
        let mut errors = Vec::new();
        shaders.retain(|shader| {
            let mut root = Root::new(shader, files, &self.options);
            let found = root.check().problems.clone();
            let is_touched = root.reach.iter().any(|path| edits.contains_key(path));
            errors.extend(found.into_iter().filter(|problem| is_touched && problem.is_error()));
            is_touched
        });
        errors
    }

    /// An error can hide a use: one of syntax any name, and one of types a member.
    fn refuse_unread_uses(
        &self,
        subject: &Subject,
        old: &str,
        errors: &[Problem],
    ) -> Result<(), Refusal> {
        let can_hide =
            |error: &&Problem| error.code == Code::Syntax || is_member(subject.definition.kind);
        for error in errors.iter().filter(can_hide) {
            let copies = || subject.survey.iter().filter(|(path, _)| *path == error.path);
            let Some((_, tables)) = copies().next() else { continue };
            let mut words =
                tokens(&tables.text).filter(|(_, word)| *word == old.trim_start_matches('#'));
            if words.any(|(word, _)| !copies().any(|(_, tables)| is_explained(tables, word))) {
                let place = describe(&self.files, &error.path, error.span);
                return Err(Refusal(format!(
                    "the error at {place} may hide a use of `{old}`; mend it first"
                )));
            }
        }
        Ok(())
    }
}

fn describe(files: &Files, path: &Path, span: Span) -> String {
    let line = files.lines(path).map_or(0, |lines| lines.position(span.start).line);
    format!("{}:{}", path.file_name().unwrap_or_default().display(), line + 1)
}
