//! Control flow that may differ between invocations which must stay together (TS8052).

use std::fmt;

use typeshade_diagnostics::{Code, Finding, Severity};
use typeshade_ir::{Builtin, BuiltinValue, Effect, Name, Origin, Shape};

/// A call of a builtin that needs uniformity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Need {
    pub builtin: Builtin,
    pub origin: Origin,
}

impl Need {
    /// Whether it is a whole workgroup or draw that must reach it, and not only a quad.
    pub fn synchronises(self) -> bool {
        self.builtin.effect().intersects(Effect::BARRIER | Effect::SUBGROUP)
    }
}

/// Something that differs between invocations by its nature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    BuiltinInput { param: Name, value: BuiltinValue },
    Input(Name),
    ModuleVariable(Name),
    WorkgroupVariable(Name),
    WritableStorage(Name),
    ResultOf(Builtin),
}

/// How a condition comes to decide what runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    Branch,
    Loop,
    ShortCircuit,
    /// A branch or loop that holds a jump, seen from after it.
    Jump,
}

/// The first construct through which a dependence passes.
pub(crate) type Via = Option<(Control, Origin)>;

/// One mistake: a construct that depends on a source, and the calls that it may keep from some
/// invocations. Without a construct, it is the operand of the one call that differs.
pub(crate) struct Divergence {
    pub source: Source,
    pub via: Via,
    /// The first is the one that decides the severity.
    pub needs: Vec<Need>,
    pub severity: Severity,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Source::BuiltinInput { param, value } => write!(f, "`{param}`, the `{}`", value.name()),
            Source::Input(param) => write!(f, "the input `{param}`"),
            Source::ModuleVariable(name) => write!(f, "the module variable `{name}`"),
            Source::WorkgroupVariable(name) => write!(f, "the workgroup variable `{name}`"),
            Source::WritableStorage(name) => write!(f, "the writable storage `{name}`"),
            Source::ResultOf(builtin) => write!(f, "the result of `{}`", builtin.name()),
        }
    }
}

impl Divergence {
    pub fn finding(&self) -> Finding {
        let Divergence { source, via, needs, severity } = self;
        let first = needs[0];
        let name = first.builtin.name();
        let (group, otherwise) = match first.builtin.shape() {
            Shape::Subgroup(_) => {
                ("a workgroup or a draw", "decide by a value that all of them share")
            }
            _ if first.synchronises() => {
                ("a workgroup", "decide by a value that the whole workgroup shares")
            }
            Shape::Texture => ("a quad", "sample at an explicit level or with explicit gradients"),
            _ => ("a quad", "mark the entry `@diagnostic(\"off\", \"derivative_uniformity\")`"),
        };
        let differs =
            format!("depends on {source}, which may differ between the invocations of {group}");
        let Some((control, origin)) = *via else {
            let message = format!("The operand of `{name}` {differs}.");
            let remedy = match first.builtin.shape() {
                Shape::Subgroup(_) => {
                    "Work out the other invocation's id, and call `subgroupShuffle`."
                }
                _ => "Index with a value that the whole workgroup shares.",
            };
            let finding = Finding::error(Code::Uniformity, first.origin, message, remedy);
            return Finding { severity: *severity, ..finding };
        };
        let (construct, verb, place) = match control {
            Control::Branch => ("This branch", "Move", "above or below the branch"),
            Control::Loop => ("This loop", "Move", "out of the loop"),
            Control::ShortCircuit => ("This `&&` or `||`", "Evaluate", "before the operator"),
            Control::Jump => (
                "The jump under this condition",
                "Move",
                "above that jump and out of any loop around it",
            ),
        };
        let message = format!(
            "{construct} {differs}, but all of them must reach `{name}` on line {} together{}.",
            Finding::CAUSE_LINE,
            other_calls(&needs[1..]),
        );
        let calls = if needs.len() == 1 { "call" } else { "calls" };
        let remedy = format!("{verb} the {calls} {place}, or {otherwise}.");
        let finding = Finding::error(Code::Uniformity, origin, message, remedy);
        Finding { severity: *severity, ..finding.caused_by(first.origin) }
    }
}

/// Such as ", and likewise 5 more calls of `dpdx`, `fwidth`".
fn other_calls(needs: &[Need]) -> String {
    let mut names: Vec<_> = needs.iter().map(|need| need.builtin.name()).collect();
    names.sort_unstable();
    names.dedup();
    match needs.len() {
        0 => String::new(),
        1 => format!(", and likewise one more call of `{}`", names[0]),
        count => format!(", and likewise {count} more calls of `{}`", names.join("`, `")),
    }
}
