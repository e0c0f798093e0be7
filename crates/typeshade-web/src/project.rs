//! The shader files of an app, for the Vite plugin.

use std::path::{Path, PathBuf};

use serde::Serialize;
use typeshade::{CompileError, Compiler, Program};
use wasm_bindgen::prelude::*;

use crate::diagnostics::Rendered;
use crate::entering::{Refusal, json, with_stack};
use crate::system::System;
use crate::{host, options, sync};

/// A compiler that reads the disk, and after an edit redoes only what that touches.
#[wasm_bindgen]
pub struct Project {
    compiler: Compiler,
    system: System,
}

#[derive(Serialize)]
struct Imported<'a> {
    /// The JavaScript module, unless there are errors.
    code: Option<String>,
    diagnostics: Vec<Rendered<'a>>,
    /// Why the shader could not be read, or its declarations written.
    failure: Option<String>,
    /// All that was read or looked for.
    files: &'a [PathBuf],
}

#[wasm_bindgen]
impl Project {
    /// Paths start from the system's folder.
    #[wasm_bindgen(constructor)]
    pub fn new(system: System, options: &str) -> Result<Project, Refusal> {
        let compiler = Compiler::with_host(options::parse(options)?, system.clone());
        Ok(Project { compiler, system })
    }

    /// Compiles a shader to a module, and writes its declarations if `declares`.
    pub fn import(&mut self, path: &str, is_hot: bool, declares: bool) -> String {
        with_stack(|| {
            let compiled = self.compiler.compile(path);
            let failure = match &compiled {
                Ok(program) if declares => sync::write_declarations(&self.system, path, program)
                    .err()
                    .map(|it| it.to_string()),
                Err(unreadable @ CompileError::Unreadable { .. }) => Some(unreadable.to_string()),
                _ => None,
            };
            json(&Imported {
                code: compiled.as_ref().ok().map(|program| host::module(program, is_hot)),
                diagnostics: Rendered::all(&compiled),
                failure,
                files: compiled.as_ref().map_or_else(CompileError::files, Program::files),
            })
        })
    }

    /// All the shaders. The declarations of those that are gone are removed.
    pub fn shaders(&self) -> Result<Vec<String>, Refusal> {
        sync::shaders_below(&self.system, ".").map_err(Refusal::of)
    }

    /// Removes the declarations of a shader that is gone.
    pub fn forget(&self, path: &str) -> Result<(), Refusal> {
        sync::remove_declarations(&self.system, path).map_err(Refusal::of)
    }
}

/// Whether a text starts with the directive of a shader.
#[wasm_bindgen(js_name = isShader)]
pub fn is_shader(text: &str) -> bool {
    typeshade_ide::is_shader(Path::new(""), text)
}
