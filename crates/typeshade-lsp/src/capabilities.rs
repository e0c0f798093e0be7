//! What the server and its client can do.

use serde_json::{Value as Json, json};

use crate::convert::{TOKEN_MODIFIERS, TOKEN_TYPES};

pub const RUN: &str = "typeshade.run";
pub const SHOW_WGSL: &str = "typeshade.showWgsl";
pub const SHOW_GLSL: &str = "typeshade.showGlsl";

/// What the client said of itself. Whatever is missing or malformed counts as no.
#[derive(Clone, Copy, Default)]
pub struct Client {
    pub shows_documents: bool,
    pub refreshes_hints: bool,
    pub refreshes_lenses: bool,
    pub refreshes_tokens: bool,
    pub takes_versioned_edits: bool,
    pub watches_files: bool,
}

impl Client {
    pub fn of(capabilities: &Json) -> Client {
        let has = |path| capabilities.pointer(path) == Some(&Json::Bool(true));
        Client {
            shows_documents: has("/window/showDocument/support"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            refreshes_tokens: has("/workspace/semanticTokens/refreshSupport"),
            takes_versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
        }
    }
}

/// The answer to `initialize`.
pub fn of_server() -> Json {
    json!({
        "serverInfo": { "name": "typeshade", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": 2, "save": true },
            "hoverProvider": true,
            "inlayHintProvider": true,
            "completionProvider": { "triggerCharacters": [".", "@", "\"", "'", "/"] },
            "signatureHelpProvider": { "triggerCharacters": ["(", ","], "retriggerCharacters": [")"] },
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "renameProvider": { "prepareProvider": true },
            "documentSymbolProvider": true,
            "workspaceSymbolProvider": true,
            "semanticTokensProvider": {
                "legend": { "tokenTypes": TOKEN_TYPES, "tokenModifiers": TOKEN_MODIFIERS },
                "full": true,
            },
            "codeActionProvider": { "codeActionKinds": ["quickfix", "source"] },
            "codeLensProvider": { "resolveProvider": false },
            "executeCommandProvider": { "commands": [RUN, SHOW_WGSL, SHOW_GLSL] },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        },
    })
}

/// Asks to hear of changes to the files that an import can reach, and of folders that come and go.
pub fn watchers() -> Json {
    const MADE_OR_DELETED: u8 = 1 | 4;
    json!({ "registrations": [{
        "id": "files",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": { "watchers": [
            { "globPattern": "**/*.ts" },
            { "globPattern": "**/package.json" },
            { "globPattern": "**/*", "kind": MADE_OR_DELETED },
        ] },
    }] })
}
