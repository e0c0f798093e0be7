//! Runs a function, and gathers what it logs by line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde_json::{Map, Value as Json};
use typeshade::Program;
use typeshade::analysis::{SymbolKind, normalised};
use typeshade::console::Method;
use typeshade::runtime::{CallError, Callable, CallableKind, Event, JsonInputs, Output, Runtime};

use crate::files::TextEdit;
use crate::fixes::line_above;
use crate::ide::Ide;
use crate::lines::Lines;
use crate::outline::export_names;
use crate::root::Refusal;
use crate::run_comment::{INPUTS_MARK, preamble, written_inputs};
use crate::samples;
use crate::view::Declared;

/// The events of one line that are kept.
const KEPT_EVENTS: usize = 32;
/// The characters of a note's label, and of each entry of its details.
const LABEL_WIDTH: usize = 100;
const DETAIL_WIDTH: usize = 2000;

/// A function with its inputs, ready to run on any thread.
pub struct Run {
    callable: Callable,
    inputs: Map<String, Json>,
    path: PathBuf,
    line: u32,
}

/// What to show beside one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    /// The file.
    pub path: PathBuf,
    /// The line, from 0.
    pub line: u32,
    /// What the line logged, the result on the function's own line, or the trap; cut to fit.
    pub label: String,
    /// The same at more length, one entry to a line.
    pub details: String,
}

/// How a run went.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Report {
    /// Its end, and then the call with its inputs.
    pub summary: String,
    /// Whether it came to its end.
    pub finished: bool,
    /// The logs, then the result or the trap.
    pub notes: Vec<Note>,
}

fn cut(text: &str, width: usize) -> String {
    match text.char_indices().nth(width) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The first events of one line, and how many it had.
#[derive(Default)]
struct Logged {
    texts: Vec<String>,
    count: u64,
}

impl Logged {
    fn add(&mut self, event: &Event) {
        self.count += 1;
        if self.texts.len() < KEPT_EVENTS {
            let level = match event.method {
                Method::Warn => Some("warn:".to_owned()),
                Method::Error => Some("error:".to_owned()),
                _ => None,
            };
            let words: Vec<_> =
                level.into_iter().chain(event.args.iter().map(|it| it.to_string())).collect();
            self.texts.push(cut(&words.join(" "), DETAIL_WIDTH));
        }
    }

    fn note(&self, path: PathBuf, line: u32) -> Note {
        let mut label = cut(&self.texts.join(" │ ").replace(['\r', '\n'], " "), LABEL_WIDTH);
        let mut details = self.texts.join("\n");
        if self.count > 1 {
            label = format!("{}× {label}", self.count);
        }
        if self.count > self.texts.len() as u64 {
            details += &format!("\n… and {} more", self.count - self.texts.len() as u64);
        }
        Note { path, line, label, details }
    }
}

/// The result, the written inputs, and how many events were lost.
fn ending(output: &Output, inputs: &JsonInputs) -> Vec<String> {
    let result = output.preview(DETAIL_WIDTH).map(|value| value.to_string());
    let written = inputs.previews(DETAIL_WIDTH).map(|(name, value)| format!("{name} = {value}"));
    let lost =
        (output.dropped > 0).then(|| format!("(the last {} logs are left out)", output.dropped));
    lost.into_iter().chain(result).chain(written).map(|text| cut(&text, DETAIL_WIDTH)).collect()
}

impl Run {
    /// Runs it on a runtime, whose sink is replaced. A compute entry gets one workgroup.
    pub fn perform(self, runtime: Runtime) -> Report {
        let logs = Arc::new(Mutex::new(BTreeMap::<_, Logged>::new()));
        let shared = logs.clone();
        let runtime = runtime.with_sink(move |event| {
            let mut logs = shared.lock().unwrap_or_else(PoisonError::into_inner);
            logs.entry((event.span.file.clone(), event.span.line)).or_default().add(event);
        });
        let given = Json::Object(self.inputs);
        let outcome = JsonInputs::parse(std::slice::from_ref(&self.callable), &given).and_then(
            |mut inputs| {
                let output = inputs.call(&self.callable, &runtime).run()?;
                inputs.keep_lengths(&output);
                Ok(ending(&output, &inputs))
            },
        );
        let logs = logs.lock().unwrap_or_else(PoisonError::into_inner);
        let logged =
            logs.iter().map(|((file, line), it)| it.note(PathBuf::from(&**file), line - 1));
        let (path, line, texts) = match &outcome {
            Ok(texts) if texts.is_empty() => (self.path, self.line, vec!["done".to_owned()]),
            Ok(texts) => (self.path, self.line, texts.clone()),
            Err(CallError::Trap { trap, .. }) => {
                let line = trap.location.line.saturating_sub(1);
                (
                    PathBuf::from(&trap.location.file),
                    line,
                    vec![format!("trap: {}", trap.sentence())],
                )
            }
            Err(error @ CallError::Input { .. }) => {
                let remedy =
                    format!("inputs are in a comment `{INPUTS_MARK} {{...}}` above the function");
                (self.path, self.line, vec![format!("{error}; {remedy}")])
            }
            Err(CallError::Cancelled) => {
                (self.path, self.line, vec!["it was stopped, as it took too long".to_owned()])
            }
            Err(error) => (self.path, self.line, vec![error.to_string()]),
        };
        let call =
            format!("{} on {}", self.callable.name(), cut(&given.to_string(), 3 * LABEL_WIDTH));
        let summary = format!("{}; from {call}", cut(&texts.join(", "), 3 * LABEL_WIDTH));
        let label = format!("⇒ {}", cut(&texts.join(", "), LABEL_WIDTH));
        let last = Note { path, line, label, details: format!("{call}\n{}", texts.join("\n")) };
        Report { summary, finished: outcome.is_ok(), notes: logged.chain([last]).collect() }
    }
}

fn is_top_function(symbol: &Declared) -> bool {
    symbol.kind == SymbolKind::Function && symbol.parent.is_none()
}

impl Ide {
    /// Prepares a run of the function around a cursor, exported or not. Its inputs are those of a
    /// comment such as `// typeshade: run {"x": 1}` above it, and samples for the rest.
    ///
    /// # Errors
    ///
    /// If the program has errors, no host can call the function, or the comment is not JSON.
    pub fn run(&mut self, path: &Path, offset: u32) -> Result<Run, Refusal> {
        let path = &normalised(path);
        let function = self.view(path).and_then(|view| view.function_at(offset));
        let function = function.ok_or("the cursor is not in a function")?;
        if !is_top_function(&function) {
            return Err(
                "only a function at the top of a file can be run; call this from one".into()
            );
        }
        let lines = Lines::new(function.tables.text.clone());
        let root = self.own_root(path).ok_or("this file is not a shader")?;
        let mut program = root.program()?;
        let exported_as = |program: &Program| {
            let names = export_names(program, &path.to_string_lossy());
            names.get(&function.span.start).map(|name| name.to_string())
        };
        if exported_as(&program).is_none() && !function.is_exported {
            let mut alias = function.name.to_string();
            while program.module().exports.contains_key(alias.as_str()) {
                alias.push('_');
            }
            let text = format!("{}\nexport {{ {} as {alias} }};", lines.text(), function.name);
            let exporting = root.supposing(path, &text, |compiler, root| compiler.compile(root));
            program = exporting.map_err(|error| {
                let first = error.diagnostics().iter().find(|found| found.is_error());
                Refusal(format!("a host cannot call it: {}", first.map_or("", |it| &it.message)))
            })?;
        }
        let uncallable =
            "its types depend on a call, or only shader code can call it; run a caller";
        let name = exported_as(&program).ok_or(uncallable)?;
        let callable = program.callable(&name).map_err(|error| match error {
            CallError::NoSuchEntry { .. } => uncallable.into(),
            other => Refusal(other.to_string()),
        })?;
        if callable.kind() == CallableKind::Fragment {
            return Err(
                "a fragment entry is drawn, with `typeshade render`; run a function that it calls"
                    .into(),
            );
        }
        let written = written_inputs(&lines, &function)
            .map(|(_, json)| json)
            .filter(|json| !json.trim().is_empty());
        let mut inputs = serde_json::from_str(written.unwrap_or("{}")).map_err(|error| {
            Refusal(format!("what follows `{INPUTS_MARK}` is not one JSON object: {error}"))
        })?;
        let view = self.view(path).ok_or("this file is not a shader")?;
        samples::complete(&view, &function, &callable, &mut inputs);
        Ok(Run {
            callable,
            inputs,
            path: path.clone(),
            line: lines.position(function.span.start).line,
        })
    }

    /// For each export of a file, by its name, samples of the inputs that it needs.
    pub fn sample_inputs(&mut self, path: &Path) -> serde_json::Map<String, serde_json::Value> {
        let path = &normalised(path);
        let program = self.own_root(path).and_then(|root| root.program().ok());
        let Some((program, view)) = program.zip(self.view(path)) else { return Default::default() };
        let names = export_names(&program, &path.to_string_lossy());
        let samples = names.iter().filter_map(|(start, name)| {
            let (function, callable) =
                (view.function_at(*start)?, program.callable(name.as_ref()).ok()?);
            let mut inputs = Default::default();
            samples::complete(&view, &function, &callable, &mut inputs);
            for input in callable.inputs().iter().filter(|input| input.is_optional()) {
                inputs.remove(input.name.as_str());
            }
            Some((name.to_string(), inputs.into()))
        });
        samples.collect()
    }

    /// The edit that writes the sample inputs above the function around a cursor, unless it has some.
    pub fn write_inputs(&mut self, path: &Path, offset: u32) -> Option<TextEdit> {
        let function = self.view(path)?.function_at(offset)?;
        let lines = Lines::new(function.tables.text.clone());
        let inputs = self.run(path, offset).ok().filter(|run| !run.inputs.is_empty())?.inputs;
        let decorators =
            preamble(&lines, &function).take_while(|(_, line)| line.trim_start().starts_with('@'));
        let start = decorators.last().map_or(function.extent.start, |(start, _)| start);
        let comment = format!("{INPUTS_MARK} {}", Json::Object(inputs));
        written_inputs(&lines, &function).is_none().then(|| line_above(&lines, start, &comment))
    }
}
