//! Checks the programs that edits have reached, one at a time, and publishes their problems.

use std::path::{Path, PathBuf};

use lsp_types as lsp;
use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ide::Problem;

use crate::convert;
use crate::session::Session;

impl Session<'_> {
    /// Checks one program. After the last, it publishes all that has changed.
    pub fn check_next(&mut self) {
        let next = self.ide.unchecked().next().map(Path::to_owned);
        if let Some(path) = &next {
            self.ide.check(path);
            self.published.reached_others |= !self.published.edited.contains(path);
        }
        if self.ide.unchecked().next().is_none() {
            self.publish_all();
        } else if let Some(path) = next.filter(|path| self.published.edited.contains(path)) {
            // The author need not wait for the importers, unless their problems here would flicker.
            if !self.published.faulted_by_others.contains(&path) {
                let own = self.ide.problems().into_iter().filter(|problem| problem.path == path);
                let diagnostics = self.diagnostics(&path, own);
                self.publish(path, diagnostics);
            }
        }
    }

    /// Checks the document that was edited last, if it is still to be checked.
    pub fn check_edited(&mut self) {
        let next = self.ide.unchecked().next();
        if self.published.is_behind && next.is_some_and(|path| self.published.edited.contains(path))
        {
            self.check_next();
        }
    }

    fn diagnostics<'p>(
        &self,
        path: &Path,
        problems: impl Iterator<Item = &'p Problem>,
    ) -> Vec<lsp::Diagnostic> {
        let mut problems = problems.peekable();
        let Some(lines) = problems.peek().and_then(|_| self.ide.lines(path)) else {
            return Vec::new();
        };
        problems.map(|problem| convert::diagnostic(&lines, problem)).collect()
    }

    fn publish_all(&mut self) {
        let mut all = FxHashMap::<PathBuf, Vec<lsp::Diagnostic>>::default();
        for problems in self.ide.problems().chunk_by(|a, b| a.path == b.path) {
            let path = &problems[0].path;
            all.insert(path.clone(), self.diagnostics(path, problems.iter().copied()));
        }
        let mut faulted = FxHashSet::default();
        for (path, diagnostics) in &all {
            let own = self.ide.check(path).iter().filter(|problem| problem.path == *path);
            faulted.extend((own.count() < diagnostics.len()).then(|| path.clone()));
        }
        self.published.faulted_by_others = faulted;
        for path in self.published.diagnostics.keys().chain(&self.published.edited) {
            all.entry(path.clone()).or_default();
        }
        all.into_iter().for_each(|(path, diagnostics)| self.publish(path, diagnostics));
        self.published.is_behind = false;
        if std::mem::take(&mut self.published.reached_others) {
            self.refresh_hints();
        }
    }

    /// Each version of a document gets its diagnostics, and any file those that have changed.
    pub fn publish(&mut self, path: PathBuf, diagnostics: Vec<lsp::Diagnostic>) {
        let is_new_version = self.published.edited.remove(&path);
        let known = self.published.diagnostics.remove(&path).unwrap_or_default();
        if let Some(uri) =
            self.documents.uri(&path).filter(|_| is_new_version || known != diagnostics)
        {
            let version = self.documents.version(&path);
            let params =
                lsp::PublishDiagnosticsParams { uri, version, diagnostics: diagnostics.clone() };
            self.notify::<lsp::PublishDiagnosticsNotification>(params);
        }
        if !diagnostics.is_empty() {
            self.published.diagnostics.insert(path, diagnostics);
        }
    }
}
