//! Inlay hints: the number types that nobody wrote, and the verdict on each kernel loop.

use std::path::Path;

use serde::Serialize;
use typeshade::analysis::{SymbolKind, normalised, tokens};
use typeshade::ir::{Scalar, Type};

use crate::description::{alternatives, is_open};
use crate::ide::Ide;
use crate::lines::Lines;
use crate::view::{Declared, is_function};

/// What a hint tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum HintKind {
    /// An inferred type.
    Type,
    /// That a loop runs in parallel.
    Parallel,
    /// That a loop does not, and why.
    Serial,
    /// What a run logged or gave; see [`crate::Report`].
    Log,
}

/// Text to show inside the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hint {
    /// The byte that it stands before.
    pub offset: u32,
    /// What it tells.
    pub kind: HintKind,
    /// The text.
    pub label: String,
    /// More, in Markdown; it may be empty.
    pub tooltip: String,
}

fn is_made_of_numbers(ty: &Type) -> bool {
    match ty.payload().or(ty.element()) {
        Some(inner) => is_made_of_numbers(inner),
        None => matches!(ty, Type::Scalar(lane) if *lane != Scalar::Bool),
    }
}

/// The offset past the parameters of a function.
fn after_parameters(function: &Declared) -> Option<u32> {
    let mut depth = 0;
    let text =
        function.tables.text.get(function.span.end as usize..function.extent.end as usize)?;
    let mut header =
        tokens(text).take_while(|(span, _)| !text[span.start as usize..].starts_with("=>"));
    let (last, _) = header.find(|(_, token)| {
        depth += i32::from(*token == "(") - i32::from(*token == ")");
        *token == ")" && depth == 0
    })?;
    Some(function.span.end + last.end)
}

fn type_hint(symbol: &Declared) -> Option<Hint> {
    use SymbolKind::*;
    let is_value = matches!(symbol.kind, Constant | Variable | Parameter | Field);
    let has_hint = (is_value || is_function(symbol.kind))
        && !symbol.is_untyped
        && symbol.types.iter().any(is_made_of_numbers)
        && symbol.global.as_ref().is_none_or(|global| !global.is_resource());
    let types = has_hint.then(|| alternatives(&symbol.types))?;
    let (offset, label) = match symbol.annotation {
        Some(written) if is_open(symbol.text(written)) => (written.end, format!("→ {types}")),
        Some(_) => return None,
        None if is_value => (symbol.span.end, format!(": {types}")),
        None => (after_parameters(symbol)?, format!(": {types}")),
    };
    Some(Hint { offset, kind: HintKind::Type, label, tooltip: String::new() })
}

impl Ide {
    /// The hints of a file, in source order. Loops have theirs only while the program compiles.
    pub fn hints(&mut self, path: &Path) -> Vec<Hint> {
        let Some(view) = self.view(path) else { return Vec::new() };
        let mut hints: Vec<_> = view.symbols().filter_map(|symbol| type_hint(&symbol)).collect();
        let lines = Lines::new(view.tables.text.clone());
        hints.extend(self.loop_hints(&normalised(path), &lines));
        hints.sort_by_key(|hint| hint.offset);
        // A constructor's parameter may also be a field.
        hints.dedup_by(|later, first| {
            later == first
                || later.offset == first.offset
                    && first.kind == HintKind::Type
                    && later.kind == HintKind::Type
        });
        hints
    }

    /// A loop that the largest program does not reach has the verdict of its own file.
    fn loop_hints(&mut self, path: &Path, lines: &Lines) -> Vec<Hint> {
        let widest = self.widest_root(path).and_then(|root| root.program().ok());
        let own = self.own_root(path).and_then(|root| root.program().ok());
        let mut hints: Vec<Hint> = Vec::new();
        let mut judged = Vec::new();
        for program in [widest, own].into_iter().flatten() {
            let sources = &program.module().sources;
            let earlier = judged.len();
            for verdict in program.loops() {
                let Some((file, span)) = sources.span(verdict.origin) else { continue };
                if Path::new(&*file.path) != path || judged[..earlier].contains(&span) {
                    continue;
                }
                judged.push(span);
                let (start, line) = lines.line(lines.position(span.start).line);
                let offset = start + tokens(line).last().map_or(0, |(last, _)| last.end);
                let reason = verdict.reason.map(|reason| sources.diagnostic(&reason));
                let (kind, label, tooltip) = match (verdict.is_parallel, reason) {
                    (true, _) => (HintKind::Parallel, "parallel".to_owned(), PARALLEL.to_owned()),
                    (false, Some(reason)) => {
                        let why = reason.message.split_once(": ").map_or("", |(_, why)| why);
                        (
                            HintKind::Serial,
                            format!("serial: {}", why.trim_end_matches('.')),
                            reason.remedy,
                        )
                    }
                    (false, None) => (HintKind::Serial, "serial".to_owned(), SERIAL.to_owned()),
                };
                hints.push(Hint { offset, kind, label, tooltip });
            }
        }
        hints
    }
}

const PARALLEL: &str =
    "The iterations are independent, so they run on all cores or on the GPU (Rule 8.22).";
const SERIAL: &str = "Its turns run one after another on the CPU. Loops inside it may be parallel.";
