//! A workspace that tests can edit and question.

use std::path::Path;
use std::sync::Arc;

use typeshade_diagnostics::{Diagnostic, Span};
use typeshade_frontend::{DEFAULT_PATH, Observer, Snapshot, Tables, Workspace, diagnostics};

pub struct Project {
    pub workspace: Workspace,
    text: String,
}

fn marked(source: &str) -> String {
    format!("'use typeshade';{source}")
}

impl Project {
    pub fn new(source: &str) -> Project {
        Project::watched(source, None)
    }

    pub fn watched(source: &str, observer: Option<Observer>) -> Project {
        let mut project =
            Project { workspace: Workspace::new(None, observer), text: String::new() };
        project.edit(source);
        project
    }

    pub fn edit(&mut self, source: &str) {
        self.text = marked(source);
        self.add_file(DEFAULT_PATH, source);
    }

    pub fn add_file(&mut self, path: &str, source: &str) {
        self.workspace.set_file(Path::new(path), marked(source).into());
    }

    pub fn diagnostics(&mut self) -> Vec<Diagnostic> {
        let (linked, _) = self.workspace.link(Path::new(DEFAULT_PATH)).expect("the file is set");
        diagnostics(&linked.findings, &linked.module.sources)
    }

    /// Each diagnostic as `line: code`.
    pub fn errors(&mut self) -> Vec<String> {
        let found = self.diagnostics();
        found.iter().map(|found| format!("{}: {}", found.location.line, found.code)).collect()
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.workspace.snapshot(Path::new(DEFAULT_PATH)).expect("the file is set")
    }

    pub fn tables(&mut self) -> Arc<Tables> {
        self.snapshot().tables(DEFAULT_PATH).expect("nothing cancels").expect("it is the root")
    }

    /// The offset of the `^` in a piece of the text that occurs once.
    #[track_caller]
    pub fn offset(&self, piece: &str) -> u32 {
        let plain = piece.replace('^', "");
        let found: Vec<_> = self.text.match_indices(&plain).collect();
        assert_eq!(found.len(), 1, "`{plain}` must occur once");
        (found[0].0 + piece.find('^').expect("a piece has a mark")) as u32
    }

    pub fn text(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// Checks the type at each piece. An empty one stands for none.
    #[track_caller]
    pub fn has_types(&mut self, expected: &[(&str, &str)]) {
        let tables = self.tables();
        for (piece, ty) in expected {
            let found = tables.type_at(self.offset(piece)).map(ToString::to_string);
            assert_eq!(found.unwrap_or_default(), *ty, "at `{piece}`");
        }
    }

    /// Checks that the name at each first piece is declared at the second.
    #[track_caller]
    pub fn has_definitions(&mut self, expected: &[(&str, &str)]) {
        let tables = self.tables();
        for (name, declaration) in expected {
            let found = tables.definition_at(self.offset(name)).map(|found| found.span.start);
            assert_eq!(found, Some(self.offset(declaration)), "at `{name}`");
        }
    }
}
