//! Rule 8.5: derivatives and barriers need uniform control flow.
//!
//! This is WGSL's own analysis, run on the functions that WGSL will hold. So it refuses what a
//! browser would refuse, and nothing else, but in the author's terms.

mod flow;
mod graph;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::*;

use self::flow::Need;
use self::graph::{Blame, Control};
use crate::specialise_places;

/// Finds the calls of a desugared module that some invocations could skip (TS8052).
pub fn uniformity(module: &Module) -> Vec<Finding> {
    let filter = module.derivative_uniformity.as_deref();
    let checked =
        if filter == Some("off") { Effect::BARRIER } else { Effect::BARRIER | Effect::DERIVATIVES };
    let is_root = |function: &&Arc<Function>| {
        function.signature.effects.flags.intersects(checked) && !function.is_kernel()
    };
    let roots: Vec<_> = module.functions.values().filter(is_root).map(|root| root.id()).collect();
    if roots.is_empty() {
        return Vec::new();
    }
    let mut module = module.restricted_to(roots);
    specialise_places(&mut module);

    let mut failures = OrderedMap::default();
    let mut summaries = FxHashMap::default();
    for function in module.functions.values() {
        let summary = flow::analyse(&module, function, &summaries, &mut |need, blame| {
            failures.entry(need).or_insert(blame);
        });
        summaries.insert(function.id(), summary);
    }
    let lenient = matches!(filter, Some("info" | "warning"));
    let failures =
        failures.into_iter().filter(|(need, _)| need.builtin.effect().intersects(checked));
    failures.map(|(need, blame)| finding(need, &blame, lenient)).collect()
}

fn finding(
    Need { builtin, origin }: Need,
    Blame { source, via }: &Blame,
    lenient: bool,
) -> Finding {
    let (name, line) = (builtin.name(), Finding::CAUSE_LINE);
    let (cause, remedy) = match via.map(|(control, _)| control) {
        Some(Control::Branch) => {
            (format!("the branch on line {line}"), "Move the call above or below the branch")
        }
        Some(Control::Loop) => {
            (format!("the loop on line {line}"), "Move the call out of the loop")
        }
        Some(Control::ShortCircuit) => {
            (format!("the `&&` or `||` on line {line}"), "Evaluate the call before the operator")
        }
        Some(Control::Jump) => (
            format!("the jump under the condition on line {line}"),
            "Move the call above that jump and out of any loop around it",
        ),
        None => ("its operand".to_owned(), "Index with a value that the whole workgroup shares"),
    };
    let synchronises = builtin.effect().contains(Effect::BARRIER);
    let (group, otherwise) = match builtin.shape() {
        _ if synchronises => ("a workgroup", "decide by a value that the whole workgroup shares"),
        Shape::Texture => ("a quad", "sample at an explicit level or with explicit gradients"),
        _ => ("a quad", "mark the entry `@diagnostic(\"off\", \"derivative_uniformity\")`"),
    };
    let message = format!(
        "All invocations of {group} must reach `{name}` together, but {cause} depends on {source}, \
         which may differ between them."
    );
    let make = if lenient && !synchronises { Finding::warning } else { Finding::error };
    let remedy =
        if via.is_some() { format!("{remedy}, or {otherwise}.") } else { format!("{remedy}.") };
    Finding {
        cause: via.map(|(_, cause)| cause),
        ..make(Code::Uniformity, origin, message, remedy)
    }
}
