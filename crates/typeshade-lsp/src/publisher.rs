//! Checks the programs that edits have reached, one at a time, and publishes their problems.

use std::path::{Path, PathBuf};

use lsp_types as lsp;
use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ide::{Ide, Problem};

use crate::connection::Connection;
use crate::convert;
use crate::documents::Documents;

/// What the client has been told of problems.
#[derive(Default)]
pub struct Publisher {
    published: FxHashMap<PathBuf, Vec<lsp::Diagnostic>>,
    /// The documents with a version that has had no diagnostics yet.
    edited: FxHashSet<PathBuf>,
    /// The files in which only an importer's program found some problem.
    faulted_by_others: FxHashSet<PathBuf>,
    /// Whether anything has changed since all programs were last checked.
    is_behind: bool,
    /// Whether that may show in a document that was not edited.
    reached_others: bool,
}

fn diagnostics<'p>(
    ide: &Ide,
    path: &Path,
    problems: impl Iterator<Item = &'p Problem>,
) -> Vec<lsp::Diagnostic> {
    let mut problems = problems.peekable();
    let Some(lines) = problems.peek().and_then(|_| ide.lines(path)) else { return Vec::new() };
    problems.map(|problem| convert::diagnostic(&lines, problem)).collect()
}

impl Publisher {
    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    /// Notes that a document has a new version.
    pub fn edited(&mut self, path: PathBuf) {
        self.edited.insert(path);
        self.is_behind = true;
    }

    /// Notes a change that no document has a version for.
    pub fn fall_behind(&mut self) {
        self.is_behind = true;
    }

    /// Whether the next program to check starts at an edited document.
    pub fn owes_an_author(&self, ide: &Ide) -> bool {
        self.is_behind && ide.unchecked().next().is_some_and(|path| self.edited.contains(path))
    }

    /// Checks one program. After the last, it publishes all that has changed.
    pub fn check_next(&mut self, ide: &mut Ide, documents: &Documents, client: &mut Connection) {
        // If this panics, it is not tried again before the next change.
        self.is_behind = false;
        let next = ide.unchecked().next().map(Path::to_owned);
        if let Some(path) = &next {
            ide.check(path);
            // A file shows the types that its importers give it.
            let is_other = |file: &PathBuf| file != path && documents.version(file).is_some();
            self.reached_others |=
                !self.edited.contains(path) || ide.reach(path).iter().any(is_other);
        }
        if ide.unchecked().next().is_none() {
            return self.publish_all(ide, documents, client);
        }
        // The author need not wait for the importers, unless their problems here would flicker.
        let is_due =
            |path: &_| self.edited.contains(path) && !self.faulted_by_others.contains(path);
        if let Some(path) = next.filter(is_due) {
            let own = ide.problems().into_iter().filter(|problem| problem.path == path);
            let diagnostics = diagnostics(ide, &path, own);
            self.publish(path, diagnostics, documents, client);
        }
        self.is_behind = true;
    }

    fn publish_all(&mut self, ide: &mut Ide, documents: &Documents, client: &mut Connection) {
        let mut all = FxHashMap::<PathBuf, Vec<lsp::Diagnostic>>::default();
        for problems in ide.problems().chunk_by(|a, b| a.path == b.path) {
            let path = &problems[0].path;
            all.insert(path.clone(), diagnostics(ide, path, problems.iter().copied()));
        }
        self.faulted_by_others.clear();
        for (path, diagnostics) in &all {
            let own = ide.check(path).iter().filter(|problem| problem.path == *path);
            self.faulted_by_others.extend((own.count() < diagnostics.len()).then(|| path.clone()));
        }
        for path in self.published.keys().chain(&self.edited) {
            all.entry(path.clone()).or_default();
        }
        all.into_iter().for_each(|(path, found)| self.publish(path, found, documents, client));
        if std::mem::take(&mut self.reached_others) {
            client.refresh_all();
        }
    }

    /// Clears the diagnostics of a document that is about to be closed, while its URI is still known.
    pub fn closing(&mut self, path: PathBuf, documents: &Documents, client: &mut Connection) {
        self.publish(path, Vec::new(), documents, client);
        (self.is_behind, self.reached_others) = (true, true);
    }

    /// Each version of a document gets its diagnostics, and any file those that have changed.
    fn publish(
        &mut self,
        path: PathBuf,
        diagnostics: Vec<lsp::Diagnostic>,
        documents: &Documents,
        client: &mut Connection,
    ) {
        let is_new_version = self.edited.remove(&path);
        let known = self.published.remove(&path).unwrap_or_default();
        if let Some(uri) = documents.uri(&path).filter(|_| is_new_version || known != diagnostics) {
            let version = documents.version(&path);
            let params =
                lsp::PublishDiagnosticsParams { uri, version, diagnostics: diagnostics.clone() };
            client.notify::<lsp::PublishDiagnosticsNotification>(params);
        }
        if !diagnostics.is_empty() {
            self.published.insert(path, diagnostics);
        }
    }
}
