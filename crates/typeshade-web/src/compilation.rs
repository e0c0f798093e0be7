//! `compile(source)`.

use std::collections::BTreeMap;

use serde::Serialize;
use typeshade::{CompileError, Compiler, GlslShader, Program, TargetError};
use wasm_bindgen::prelude::*;

use crate::diagnostics::Rendered;
use crate::entering::{Refusal, json, with_stack};
use crate::{host, options};

/// A compiled program, or why there is none. Each output is made when it is asked for.
#[wasm_bindgen]
pub struct Compilation(Result<Program, CompileError>);

#[derive(Serialize)]
struct Glsl<'a> {
    shaders: BTreeMap<&'a str, &'a GlslShader>,
    refusals: BTreeMap<&'a str, Rendered<'a>>,
}

#[wasm_bindgen]
impl Compilation {
    /// Compiles the file at `path`. `paths` and `texts` are those of the files that it may import.
    #[wasm_bindgen(constructor)]
    pub fn new(
        path: &str,
        source: &str,
        paths: Vec<String>,
        texts: Vec<String>,
        options: &str,
    ) -> Result<Compilation, Refusal> {
        let options = options::parse(options)?;
        Ok(Compilation(with_stack(|| {
            let mut compiler = Compiler::new(options);
            paths.iter().zip(texts).for_each(|(path, text)| compiler.set_file(path, text));
            compiler.set_file(path, source);
            compiler.compile(path)
        })))
    }

    /// The errors and warnings.
    pub fn diagnostics(&self) -> String {
        json(&Rendered::all(&self.0))
    }

    /// The WGSL, unless there are errors.
    pub fn wgsl(&self) -> Option<String> {
        self.0.as_ref().ok().map(|program| program.wgsl().to_owned())
    }

    /// The GLSL of each entry that has any, and why the others have none.
    pub fn glsl(&self) -> String {
        self.output(|program| {
            let made = Vec::from_iter(program.entry_names().map(|name| (name, program.glsl(name))));
            let shaders =
                made.iter().filter_map(|(name, shader)| Some((*name, shader.as_ref().ok()?)));
            let refusals = made.iter().filter_map(|(name, shader)| match shader {
                Err(TargetError::Unsupported(why)) => Some((*name, Rendered::new(why))),
                _ => None,
            });
            json(&Glsl { shaders: shaders.collect(), refusals: refusals.collect() })
        })
    }

    /// The entries, bindings and layouts.
    pub fn reflection(&self) -> String {
        self.output(|program| json(&program.reflect()))
    }

    /// The program's IR and settings, which the runtime loads.
    pub fn stored(&self) -> String {
        self.output(|program| json(&host::stored(program)))
    }

    /// The WGSL and the plan of each kernel function.
    pub fn kernels(&self) -> String {
        self.output(|program| json(&program.kernel_plans()))
    }
}

impl Compilation {
    fn output(&self, make: impl FnOnce(&Program) -> String) -> String {
        self.0.as_ref().map_or_else(|_| json(&()), |program| with_stack(|| make(program)))
    }
}
