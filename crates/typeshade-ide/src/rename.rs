//! Renames a declaration everywhere, or says why that would change the program.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use typeshade::Code;
use typeshade::analysis::{Span, SymbolKind, Tables, normalised};

use crate::description::own;
use crate::files::{FileSpan, Files, TextEdit, is_shader};
use crate::ide::Ide;
use crate::lexical::{code_tokens, is_word};
use crate::problems::Problem;
use crate::project::Project;
use crate::references::{Subject, family, occurrences, survey};
use crate::root::{Refusal, Root};
use crate::run_comment;
use crate::view::is_member;

/// The edits of each file, in source order.
pub type FileEdits = BTreeMap<PathBuf, Vec<TextEdit>>;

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
        let name = &view.tables.text[span.range()];
        let is_alias = view.declared(&meanings[0]).is_some_and(|declared| declared.name != name);
        if meanings[0].kind == SymbolKind::Constructor {
            return Err("a constructor has no name of its own; rename its class".into());
        } else if !is_alias {
            self.refuse_foreign(name, Path::new(&*meanings[0].path), Path::new(&*view.path))?;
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
        project: impl Project,
    ) -> Result<FileEdits, Refusal> {
        self.renamable(path, offset)?;
        if !is_word(new.strip_prefix('#').unwrap_or(new)) {
            return Err(Refusal(format!("`{new}` is not a name")));
        }
        let mut subject =
            self.subject(path, offset, &project).ok_or("there is no declared name here")?;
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
        if let Some(span) = self.mention_in_run_comment(path, offset) {
            edits
                .entry(normalised(path))
                .or_default()
                .insert(0, TextEdit { span, text: new.into() });
        }
        edits.keys().try_for_each(|home| self.refuse_foreign(old, home, &normalised(path)))?;
        let errors = self.errors(&self.files, &mut subject.shaders, &edits, &project);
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
        if let Some(error) = self
            .errors(&after, &mut subject.shaders, &edits, &project)
            .iter()
            .find(|it| !was_there(it))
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
        let later = survey(&after, &self.options, &subject.shaders, &project);
        let first = now(family.first().expect("a family has its first member"));
        let expected = all.iter().map(now).collect();
        let found = occurrences(&later, &self::family(&later, first));
        let surveyed = |place: &&FileSpan| later.iter().any(|(path, _)| *path == place.path);
        match found.symmetric_difference(&expected).find(surveyed) {
            Some(place) => {
                let place = describe(&after, &place.path, place.span);
                Err(Refusal(format!("`{new}` would then mean something else at {place}")))
            }
            None if project.is_abandoned() => Err("the rename was abandoned".into()),
            None => Ok(edits),
        }
    }

    fn mention_in_run_comment(&mut self, path: &Path, offset: u32) -> Option<Span> {
        let (_, symbol) = self.view(path)?.declared_at(offset)?;
        let function = symbol.parent()?;
        let is_input =
            own(&function, SymbolKind::Parameter).any(|it| it.position == symbol.position);
        run_comment::mention(&symbol).filter(|_| is_input)
    }

    /// Only the author's shaders are edited, and the file with the cursor.
    fn refuse_foreign(&self, name: &str, home: &Path, cursor: &Path) -> Result<(), Refusal> {
        let is_packaged = home.iter().any(|step| step == "node_modules");
        let owner = match self.files.text(home).filter(|_| !is_packaged) {
            _ if home == cursor => return Ok(()),
            Some(text) if is_shader(home, &text) => return Ok(()),
            Some(_) => "a plain TypeScript file, which host code may share",
            None => "a package",
        };
        Err(Refusal(format!(
            "`{name}` belongs to {owner}; an import can give it an alias with `as`"
        )))
    }

    /// The errors of the programs that hold an edited file. The other shaders are dropped.
    fn errors(
        &self,
        files: &Files,
        shaders: &mut BTreeSet<PathBuf>,
        edits: &FileEdits,
        project: &impl Project,
    ) -> Vec<Problem> {
        let mut errors = Vec::new();
        shaders.retain(|shader| {
            !project.is_abandoned() && {
                let mut root = Root::new(shader, files, &self.options);
                let found = root.check().problems.clone();
                let is_touched = root.reach.iter().any(|path| edits.contains_key(path));
                errors.extend(found.into_iter().filter(|it| is_touched && it.is_error()));
                is_touched
            }
        });
        errors
    }

    /// A syntax error can hide a use of any name. Code without types, such as a generic function that
    /// nothing calls, can hide one of a member.
    fn refuse_unread_uses(
        &self,
        subject: &Subject,
        old: &str,
        errors: &[Problem],
    ) -> Result<(), Refusal> {
        let is_member = is_member(subject.definition.kind);
        let is_own = |path: &Path| self.refuse_foreign(old, path, Path::new("")).is_ok();
        for (path, tables) in subject.survey.iter().filter(|(path, _)| is_own(path)) {
            let copies = || subject.survey.iter().filter(|it| it.0 == *path).map(|it| &*it.1);
            let can_hide =
                |it: &&Problem| it.path == *path && (it.code == Code::Syntax || is_member);
            let error = errors.iter().find(can_hide);
            let words = code_tokens(&tables.text).into_iter();
            let words = words.filter(|(_, word)| *word == old.trim_start_matches('#'));
            for (word, _) in words.filter(|(word, _)| !copies().any(|it| is_explained(it, *word))) {
                if let Some(error) = error {
                    let place = describe(&self.files, path, error.span);
                    let reason = format!("the error at {place} may hide a use of `{old}`");
                    return Err(Refusal(reason + "; mend it first"));
                }
                let before = tables.text[..word.start as usize].trim_end_matches('#').trim_end();
                let is_typed = |it: &Tables| it.types.iter().any(|(node, _)| node.end == word.end);
                if is_member && before.ends_with('.') && !copies().any(is_typed) {
                    let place = describe(&self.files, path, word);
                    let reason = format!("the code at {place} has no types, and may use `{old}`");
                    return Err(Refusal(reason + "; call it first, and mend any errors"));
                }
            }
        }
        Ok(())
    }
}

fn describe(files: &Files, path: &Path, span: Span) -> String {
    let line = files.lines(path).map_or(0, |lines| lines.position(span.start).line);
    format!("{}:{}", path.file_name().unwrap_or_default().display(), line + 1)
}
