//! The requests about names and positions.

use lsp_types as lsp;
use serde_json::json;
use typeshade_ide::{FileEdits, FileSpan, Hint, HintKind, Lines, Note, Signature};

use crate::connection::Answer;
use crate::convert::{self, fenced, markdown};
use crate::session::Session;

fn hint(lines: &Lines, hint: Hint) -> lsp::InlayHint {
    lsp::InlayHint {
        position: convert::position(lines, hint.offset),
        kind: (hint.kind == HintKind::Type).then_some(lsp::InlayHintKind::Type),
        padding_left: Some(!hint.label.starts_with(':')),
        tooltip: markdown(hint.tooltip).map(Into::into),
        label: hint.label.into(),
        text_edits: None,
        padding_right: None,
        data: None,
    }
}

/// A run's note, at the end of its line.
fn note_as_hint(lines: &Lines, note: &Note) -> Hint {
    let (start, line) = lines.line(note.line);
    let (label, tooltip) = (note.label.clone(), fenced("text", &note.details));
    Hint { offset: start + line.len() as u32, kind: HintKind::Log, label, tooltip }
}

fn signature(signature: &Signature, documentation: &str) -> lsp::SignatureInformation {
    let label = Lines::new(signature.label.as_str().into());
    let parameter = |span: &typeshade_ide::Span| {
        let ends = (label.position(span.start).column, label.position(span.end).column);
        lsp::ParameterInformation { label: ends.into(), documentation: None }
    };
    lsp::SignatureInformation {
        label: signature.label.clone(),
        documentation: markdown(documentation.to_owned()).map(Into::into),
        parameters: Some(signature.parameters.iter().map(parameter).collect()),
        // One past the last marks none.
        active_parameter: Some(
            signature.active.unwrap_or(signature.parameters.len() as u32).into(),
        ),
    }
}

impl Session<'_> {
    pub fn hover(&mut self, params: lsp::HoverParams) -> Answer<Option<lsp::Hover>> {
        let (path, lines, offset) = self.cursor(&params.text_document_position_params)?;
        Ok(self.ide.hover(&path, offset).and_then(|hover| {
            let paragraphs = [vec![fenced("typescript", &hover.code)], hover.notes].concat();
            let contents = markdown(paragraphs.join("\n\n"))?.into();
            Some(lsp::Hover { contents, range: Some(convert::range(&lines, hover.span)) })
        }))
    }

    pub fn inlay_hints(
        &mut self,
        params: lsp::InlayHintParams,
    ) -> Answer<Option<Vec<lsp::InlayHint>>> {
        let (path, lines) = self.document(&params.text_document)?;
        let mut hints = self.ide.hints(&path);
        let notes = self.runner.notes().iter().filter(|note| note.path == path);
        hints.extend(notes.map(|note| note_as_hint(&lines, note)));
        let wanted = convert::span(&lines, params.range);
        hints.retain(|hint| wanted.touches(hint.offset));
        hints.sort_by_key(|hint| hint.offset);
        Ok(Some(hints.into_iter().map(|own| hint(&lines, own)).collect()))
    }

    pub fn completion(
        &mut self,
        params: lsp::CompletionParams,
    ) -> Answer<Option<lsp::CompletionResponse>> {
        let (path, lines, offset) = self.cursor(&params.text_document_position_params)?;
        let found = self.ide.completions(&path, offset, self.project(Some(&path)));
        let range = convert::range(&lines, found.span);
        // A quote that closes a string, or a `/` that divides, asks for nothing.
        let trigger = params.context.and_then(|context| context.trigger_character);
        let is_stray = trigger.is_some_and(|it| "\"'/".contains(&it)) && !found.is_in_string;
        let items =
            found.items.into_iter().filter(|_| !is_stray).enumerate().map(|(rank, item)| {
                lsp::CompletionItem {
                    kind: Some(convert::kinds(item.kind).0),
                    detail: Some(item.detail).filter(|detail| !detail.is_empty()),
                    documentation: markdown(item.documentation).map(Into::into),
                    sort_text: Some(format!("{rank:05}")),
                    text_edit: Some(lsp::TextEdit { range, new_text: item.label.clone() }.into()),
                    label: item.label,
                    ..lsp::CompletionItem::default()
                }
            });
        let list = lsp::CompletionList {
            is_incomplete: found.grows,
            items: items.collect(),
            ..lsp::CompletionList::default()
        };
        Ok(Some(list.into()))
    }

    pub fn signature_help(
        &mut self,
        params: lsp::SignatureHelpParams,
    ) -> Answer<Option<lsp::SignatureHelp>> {
        let (path, _, offset) = self.cursor(&params.text_document_position_params)?;
        Ok(self.ide.signature_help(&path, offset).map(|help| {
            let active = help.signatures.iter().position(|it| it.active.is_some()).unwrap_or(0);
            let signatures = help.signatures.iter().map(|it| signature(it, &help.documentation));
            let signatures: Vec<_> = signatures.collect();
            let active_parameter = signatures[active].active_parameter;
            lsp::SignatureHelp {
                signatures,
                active_signature: Some(active as u32),
                active_parameter,
            }
        }))
    }

    pub fn definition(
        &mut self,
        params: lsp::DefinitionParams,
    ) -> Answer<Option<lsp::DefinitionResponse>> {
        let (path, _, offset) = self.cursor(&params.text_document_position_params)?;
        let places = self.ide.definitions(&path, offset);
        let found: Vec<_> = self.locations(places).into_iter().flatten().collect();
        Ok((!found.is_empty()).then(|| lsp::Definition::from(found).into()))
    }

    pub fn references(
        &mut self,
        params: lsp::ReferenceParams,
    ) -> Answer<Option<Vec<lsp::Location>>> {
        let (path, _, offset) = self.cursor(&params.text_document_position_params)?;
        let found = self.ide.references(&path, offset, self.project(Some(&path))).into_iter();
        let wanted = found.filter(|it| params.context.include_declaration || !it.is_declaration);
        Ok(Some(self.locations(wanted.map(|it| it.place)).into_iter().flatten().collect()))
    }

    pub fn document_highlights(
        &mut self,
        params: lsp::DocumentHighlightParams,
    ) -> Answer<Option<Vec<lsp::DocumentHighlight>>> {
        let (path, lines, offset) = self.cursor(&params.text_document_position_params)?;
        let found = self.ide.references_in_file(&path, offset).into_iter();
        let ranges = found.map(|reference| convert::range(&lines, reference.place.span));
        Ok(Some(ranges.map(|range| lsp::DocumentHighlight { range, kind: None }).collect()))
    }

    pub fn prepare_rename(
        &mut self,
        params: lsp::PrepareRenameParams,
    ) -> Answer<Option<lsp::PrepareRenameResult>> {
        let (path, lines, offset) = self.cursor(&params.text_document_position_params)?;
        Ok(Some(convert::range(&lines, self.ide.renamable(&path, offset)?).into()))
    }

    pub fn rename(&mut self, params: lsp::RenameParams) -> Answer<Option<lsp::WorkspaceEdit>> {
        let (path, _, offset) = self.cursor(&params.text_document_position_params)?;
        let edits = self.ide.rename(&path, offset, &params.new_name, self.project(Some(&path)))?;
        Ok(self.workspace_edit(&edits))
    }

    /// All the edits, or none if a file cannot be read. A version lets the client refuse late ones.
    pub fn workspace_edit(&self, edits: &FileEdits) -> Option<lsp::WorkspaceEdit> {
        let (mut plain, mut versioned) = (serde_json::Map::new(), Vec::new());
        for (path, edits) in edits {
            let (uri, lines) = (self.documents.uri(path)?, self.ide.lines(path)?);
            let edits: Vec<_> = edits.iter().map(|it| convert::edit(&lines, it)).collect();
            let document = json!({ "uri": uri, "version": self.documents.version(path) });
            versioned.push(json!({ "textDocument": document, "edits": edits }));
            plain.insert(uri.to_string(), json!(edits));
        }
        let edit = match self.connection.client.takes_versioned_edits {
            true => json!({ "documentChanges": versioned }),
            false => json!({ "changes": plain }),
        };
        serde_json::from_value(edit).ok()
    }

    pub fn document_symbols(
        &mut self,
        params: lsp::DocumentSymbolParams,
    ) -> Answer<Option<lsp::DocumentSymbolResponse>> {
        let (path, lines) = self.document(&params.text_document)?;
        let items = self.ide.outline(&path).into_iter();
        Ok(Some(
            items.map(|item| convert::document_symbol(&lines, item)).collect::<Vec<_>>().into(),
        ))
    }

    pub fn workspace_symbols(
        &mut self,
        params: lsp::WorkspaceSymbolParams,
    ) -> Answer<Option<lsp::WorkspaceSymbolResponse>> {
        let found = self.ide.search(&params.query, self.project(None));
        let places =
            found.iter().map(|(path, item)| FileSpan { path: path.clone(), span: item.span });
        let locations = self.locations(places);
        let symbols = found.into_iter().zip(locations).filter_map(|((_, item), location)| {
            let kind = convert::kinds(item.kind).1;
            let base = lsp::BaseSymbolInformation::new(item.name, kind, None, None);
            Some(lsp::SymbolInformation::new(None, location?, base))
        });
        Ok(Some(symbols.collect::<Vec<_>>().into()))
    }

    pub fn semantic_tokens(
        &mut self,
        params: lsp::SemanticTokensParams,
    ) -> Answer<Option<lsp::SemanticTokens>> {
        let (path, lines) = self.document(&params.text_document)?;
        Ok(Some(convert::semantic_tokens(&lines, &self.ide.highlights(&path))))
    }
}
