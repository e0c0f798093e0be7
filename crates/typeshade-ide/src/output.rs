//! The WGSL or GLSL of one function.

use std::path::Path;

use serde::{Deserialize, Serialize};
use typeshade::analysis::normalised;
use typeshade::{Location, Program};

use crate::ide::Ide;
use crate::lines::Lines;
use crate::root::Refusal;

/// A shading language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// WGSL.
    Wgsl,
    /// GLSL ES 3.00.
    Glsl,
}

/// The functions of a text that have a line from the wanted place. Each starts at the margin, and
/// ends with a `}` there.
fn functions(text: &str, is_wanted: impl Fn(usize) -> bool) -> Vec<String> {
    let mut found = Vec::new();
    let mut current = String::new();
    let mut has_wanted_line = false;
    for (number, line) in text.lines().enumerate() {
        current.extend([line, "\n"]);
        has_wanted_line |= is_wanted(number);
        let is_at_margin = !line.starts_with(' ');
        if is_at_margin && (line.starts_with('}') || line.ends_with(';') || line.is_empty()) {
            let whole = std::mem::take(&mut current);
            found.extend((std::mem::take(&mut has_wanted_line) && line == "}").then_some(whole));
        }
    }
    found
}

fn wgsl(program: &Program, is_inside: impl Fn(&Location) -> bool) -> Result<Vec<String>, Refusal> {
    let from_here =
        |line: usize| program.wgsl_source(line as u32 + 1).is_some_and(|at| is_inside(&at));
    let mut found = Vec::new();
    for plan in program.kernel_plans() {
        let own = plan.loops.into_iter().filter(|repeat| is_inside(&repeat.location));
        found.extend(own.filter_map(|repeat| {
            let shader = repeat.parallel?.shader.wgsl;
            Some(format!(
                "// The loop on line {}, as a module of its own.\n{shader}",
                repeat.location.line
            ))
        }));
    }
    found.extend(functions(program.wgsl(), from_here));
    Ok(found)
}

fn glsl(program: &Program, is_inside: impl Fn(&Location) -> bool) -> Result<Vec<String>, Refusal> {
    let module = program.module();
    let is_here = |origin| module.sources.locate(origin).is_some_and(|at| is_inside(&at));
    let is_itself = |entry: &&str| is_here(module.function(module.exports[*entry]).origin);
    if let Some(entry) = program.entry_names().find(is_itself) {
        let refusal = |error: typeshade::TargetError| Refusal(error.to_string());
        return program.glsl(entry).map(|shader| vec![shader.text]).map_err(refusal);
    }
    let shaders = program.entry_names().filter_map(|entry| program.glsl(entry).ok());
    let mut found = shaders.map(|shader| {
        functions(&shader.text, |line| {
            shader.lines.get(line).is_some_and(|origin| is_here(*origin))
        })
    });
    Ok(found.find(|found| !found.is_empty()).unwrap_or_default())
}

impl Ide {
    /// What the function around a cursor becomes: each copy of it, or the shader of each parallel
    /// loop in it. In GLSL an entry is a whole shader.
    ///
    /// # Errors
    ///
    /// If the program has errors, or the language has nothing of that function.
    pub fn output(
        &mut self,
        path: &Path,
        offset: u32,
        language: Language,
    ) -> Result<String, Refusal> {
        let path = &normalised(path);
        let function = self.view(path).and_then(|view| view.function_at(offset));
        let function = function.ok_or("the cursor is not in a function")?;
        let lines = Lines::new(function.tables.text.clone());
        let is_inside = |at: &Location| {
            Path::new(&at.file) == path
                && function.extent.touches(lines.offset_of_character(at.line, at.column))
        };
        let widest = self.widest_root(path).and_then(|root| root.program().ok());
        let own = self.own_root(path).ok_or("this file is not a shader")?.program()?;
        for program in widest.iter().chain([&own]) {
            let found = match language {
                Language::Wgsl => wgsl(program, is_inside)?,
                Language::Glsl => glsl(program, is_inside)?,
            };
            if !found.is_empty() {
                return Ok(found.join("\n"));
            }
        }
        let reason = match language {
            Language::Wgsl => "nothing calls it, or all of it runs on the CPU",
            Language::Glsl => "no vertex or fragment entry that GLSL can hold calls it",
        };
        Err(Refusal(format!("`{}` has no such output: {reason}", function.name)))
    }
}
