//! What the editor offers at a position: quick fixes, and the commands for a function.

use std::path::Path;

use lsp_types as lsp;
use serde_json::json;
use typeshade_ide::{FileEdits, TextEdit};

use crate::capabilities::{RUN, SHOW_GLSL, SHOW_WGSL};
use crate::connection::Answer;
use crate::convert;
use crate::session::Session;

fn command(
    title: &str,
    name: &str,
    document: &lsp::TextDocumentIdentifier,
    at: lsp::Position,
) -> lsp::Command {
    let cursor = json!({ "textDocument": document, "position": at });
    lsp::Command::new(title.to_owned(), None, name.to_owned(), Some(vec![cursor]))
}

impl Session<'_> {
    fn editing(&self, title: String, path: &Path, edits: Vec<TextEdit>) -> lsp::CodeAction {
        let edit = self.workspace_edit(&FileEdits::from([(path.to_owned(), edits)]));
        lsp::CodeAction { title, edit, ..lsp::CodeAction::default() }
    }

    pub fn code_actions(
        &mut self,
        params: lsp::CodeActionParams,
    ) -> Answer<Option<Vec<lsp::CodeActionResponse>>> {
        let (path, lines) = self.document(&params.text_document)?;
        let span = convert::span(&lines, params.range);
        let wants = |kind| params.context.only.as_ref().is_none_or(|only| only.contains(&kind));
        let mut actions = Vec::new();
        if wants(lsp::CodeActionKind::QuickFix) {
            for fix in self.ide.fixes(&path, span, self.project(Some(&path))) {
                actions.push(lsp::CodeAction {
                    kind: Some(lsp::CodeActionKind::QuickFix),
                    diagnostics: Some(vec![convert::diagnostic(&lines, &fix.problem)]),
                    ..self.editing(fix.title, &path, fix.edits)
                });
            }
        }
        // Editors ask at each move of the cursor, and would light a bulb on every line.
        let is_asked_for =
            params.context.trigger_kind != Some(lsp::CodeActionTriggerKind::Automatic);
        let function = is_asked_for && wants(lsp::CodeActionKind::Source);
        if let Some(name) = function.then(|| self.ide.function_name(&path, span.start)).flatten() {
            let kind = Some(lsp::CodeActionKind::Source);
            let titles = [
                (format!("Run `{name}`"), RUN),
                (format!("Show the WGSL of `{name}`"), SHOW_WGSL),
                (format!("Show the GLSL of `{name}`"), SHOW_GLSL),
            ];
            for (title, name) in titles {
                let command =
                    Some(command(&title, name, &params.text_document, params.range.start));
                actions.push(lsp::CodeAction {
                    title,
                    kind: kind.clone(),
                    command,
                    ..Default::default()
                });
            }
            if let Some(edit) = self.ide.write_inputs(&path, span.start) {
                let title = format!("Write inputs for running `{name}`");
                actions.push(lsp::CodeAction { kind, ..self.editing(title, &path, vec![edit]) });
            }
        }
        Ok(Some(actions.into_iter().map(Into::into).collect()))
    }

    pub fn code_lenses(
        &mut self,
        params: lsp::CodeLensParams,
    ) -> Answer<Option<Vec<lsp::CodeLens>>> {
        let (path, lines) = self.document(&params.text_document)?;
        let mut lenses = Vec::new();
        for export in self.ide.exports(&path) {
            let range = convert::range(&lines, export.span);
            let offered = [
                ("Run", RUN, export.can_run),
                ("WGSL", SHOW_WGSL, true),
                ("GLSL", SHOW_GLSL, export.has_glsl),
            ];
            for (title, name, _) in offered.into_iter().filter(|(_, _, is_offered)| *is_offered) {
                let command = Some(command(title, name, &params.text_document, range.start));
                lenses.push(lsp::CodeLens { range, command, data: None });
            }
        }
        Ok(Some(lenses))
    }
}
