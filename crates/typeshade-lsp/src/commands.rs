//! Showing a function's output, and running it.

use std::path::Path;
use std::{fs, io};

use lsp_server::{ErrorCode, RequestId};
use lsp_types as lsp;
use serde_json::{Value as Json, json};
use typeshade_ide::Language;

use crate::capabilities::{RUN, SHOW_GLSL, SHOW_WGSL};
use crate::connection::{Answer, Failure};
use crate::documents::file_uri;
use crate::session::Session;

impl Session<'_> {
    /// Each command takes a document and a position in a function. A run answers later.
    pub fn execute(
        &mut self,
        id: &RequestId,
        params: lsp::ExecuteCommandParams,
    ) -> Answer<Option<Json>> {
        let argument = params.arguments.into_iter().flatten().next().unwrap_or_default();
        let (path, _, offset) = self.cursor(&serde_json::from_value(argument)?)?;
        let (language, extension) = match params.command.as_str() {
            RUN => {
                let run = self.ide.run(&path, offset)?;
                self.runner.start(id.clone(), run, &mut self.connection);
                return Ok(None);
            }
            SHOW_WGSL => (Language::Wgsl, "wgsl"),
            SHOW_GLSL => (Language::Glsl, "glsl"),
            other => {
                return Err(Failure(
                    ErrorCode::InvalidParams,
                    format!("there is no command `{other}`"),
                ));
            }
        };
        let text = self.ide.output(&path, offset, language)?;
        if self.connection.client.shows_documents {
            let name = self.ide.function_name(&path, offset).unwrap_or_default();
            // A method's name may be any string.
            let name = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
            self.show_file(&Path::new(&name).with_extension(extension), &text).map_err(
                |error| {
                    Failure(
                        ErrorCode::RequestFailed,
                        format!("cannot write a temporary file: {error}"),
                    )
                },
            )?;
        }
        Ok(Some(json!({ "language": language, "text": text })))
    }

    fn show_file(&mut self, name: &Path, text: &str) -> io::Result<()> {
        let folder = match &self.scratch {
            Some(folder) => folder,
            None => self.scratch.insert(tempfile::tempdir()?),
        };
        let path = folder.path().join(name);
        fs::write(&path, text)?;
        let params = json!({ "uri": file_uri(&path), "takeFocus": true });
        self.connection.ask::<lsp::ShowDocumentRequest>(params);
        Ok(())
    }
}
