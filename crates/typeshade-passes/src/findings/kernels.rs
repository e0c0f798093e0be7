//! Why a loop runs serially, or cannot have its workgroup size (TS8070 and TS8077).

use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::{Name, Origin};

pub(crate) struct Refusal {
    pub reason: Reason,
    /// The statement or expression at fault.
    pub cause: Origin,
}

pub(crate) enum Reason {
    MakesArray,
    TooMuchAtOnce,
    DecidesByTicket,
    RunningTotal(Name),
    Uncounted,
    MovingBound(Name),
    MovingCounter(Name),
    Returns,
    Breaks,
    CalleeWrites { callee: Name, variable: Name },
    Cooperates,
    Carried(Name),
    WritesWhole(Name),
    SharedElement(Name),
    OddScatter(Name),
    SharedTexel(Name),
    ReadsOthers(Name),
    UsesAtomicResult(Name),
    MixesPush(Name),
    SkippedWrite(Name),
    Gradient,
}

impl Reason {
    pub fn at(self, cause: Origin) -> Refusal {
        Refusal { reason: self, cause }
    }

    /// Whether no rewriting of the loop's body could help.
    pub fn is_final(&self) -> bool {
        matches!(self, Reason::MovingCounter(_) | Reason::Cooperates)
    }
}

impl Refusal {
    /// The warning on the loop.
    pub fn finding(&self, repeat: Origin) -> Finding {
        let line = Finding::CAUSE_LINE;
        let record = "Find where it ends with a loop that carries nothing, and do the rest in a second loop. A sum may stay if it is declared `i32`.";
        let (fault, remedy) = match &self.reason {
            Reason::MakesArray => (
                "it makes an array whose length only the run knows".into(),
                "Give the array a constant length, or make one for all iterations before the loop.",
            ),
            Reason::TooMuchAtOnce => (
                "it pushes or skips operands, and also leaves early, keeps a running total or writes at shared indices".into(),
                "Split it into one loop for each.",
            ),
            Reason::Gradient => (
                "under `grad`, each iteration needs what another leaves".into(),
                "A gradient runs in parallel through sums, extremes, elements of an iteration's own and `f32` gathers.",
            ),
            Reason::DecidesByTicket => (
                format!("what line {line} does depends on a counter that earlier iterations step"),
                "Use the counter's value only as an index or as a value to store.",
            ),
            Reason::RunningTotal(name) => (
                format!("it reads the float sum `{name}` of line {line} as that grows, and another order would round it differently"),
                "If its terms are whole, declare it `i32`. Otherwise read it only after the loop.",
            ),
            Reason::Uncounted => (
                "it is not a counted `for` loop".into(),
                "Use a `for` that adds a constant to an integer counter and compares it with a bound.",
            ),
            Reason::MovingBound(name) => (
                format!("its bound depends on `{name}`, which line {line} writes"),
                "If the loop should not follow that change, copy the bound into a `const` above it.",
            ),
            Reason::MovingCounter(name) => (
                format!("line {line} writes the counter `{name}`"),
                "Leave the counter to the loop's header, and change a copy of it.",
            ),
            Reason::Returns => (format!("line {line} returns from the function, and the loop also carries a value"), record),
            Reason::Breaks => (format!("line {line} breaks out of it, and the loop also carries a value"), record),
            Reason::CalleeWrites { callee, variable } => (
                format!("`{callee}`, called on line {line}, writes `{variable}`"),
                "Have the function return the value, and combine or store it in the loop.",
            ),
            Reason::Cooperates => (
                format!("line {line} uses a barrier or workgroup memory"),
                "Use a compute entry for barriers and workgroup memory.",
            ),
            Reason::Carried(name) => (
                format!("line {line} carries `{name}` from one iteration to the next"),
                "Declare it in the loop, or only combine into it with one of `+ * & | ^ min max` \
                 and read it after the loop.",
            ),
            Reason::WritesWhole(name) => (
                format!("line {line} may write any element of `{name}`"),
                "Write single elements in the loop itself, and have functions return their values.",
            ),
            Reason::SharedElement(name) => (
                format!(
                    "line {line} writes an element of `{name}` that another iteration may write"
                ),
                "Index it by the counter of a counted `for`, as in `a[i]` or `a[i * width + x]`.",
            ),
            Reason::OddScatter(name) => (
                format!("line {line} updates an element of `{name}` that another iteration may change, in a way that depends on their order"),
                "Keep to one operator and to 32 bits: `+`, `min` or `max` on `f32`, or one of `+ * & | ^ min max` on `i32` or `u32`.",
            ),
            Reason::SharedTexel(name) => (
                format!("line {line} stores a texel of `{name}` that another iteration may use"),
                "Load and store only at `(i % width, i / width)`, or at the counters of a nest.",
            ),
            Reason::ReadsOthers(name) => (
                format!("line {line} reads a part of `{name}` that another iteration may write"),
                "Read from a second array that the loop leaves alone. If these are counters, keep them and their steps in integer types.",
            ),
            Reason::UsesAtomicResult(name) => (
                format!("line {line} uses the result of an atomic on `{name}`"),
                "Call the atomic as a statement, or append to an array with `push`.",
            ),
            Reason::MixesPush(name) => (
                format!("line {line} uses `{name}`, which the loop also pushes to"),
                "Only push to it in this loop, and use its elements and length afterwards.",
            ),
            Reason::SkippedWrite(name) => (
                format!(
                    "line {line} writes `{name}` only until an earlier iteration has the answer"
                ),
                "Find the answer with a test that writes nothing, and write in a loop after it.",
            ),
        };
        let message = format!("This loop runs serially on the CPU: {fault}.");
        let remedy =
            format!("{remedy} If it is meant to be serial, write `// typeshade: serial` above it.");
        Finding::warning(Code::SerialLoop, repeat, message, remedy).caused_by(self.cause)
    }
}

/// The error on a loop that reduces a variable in a function with `@workgroup_size`.
pub(crate) fn reducing_workgroup(repeat: Origin, variable: &Name) -> Finding {
    let message = format!("This loop reduces `{variable}`, so its workgroup size cannot be set.");
    Finding::error(Code::ReducingWorkgroup, repeat, message, Code::ReducingWorkgroup.remedy())
}

/// The error on a kernel function whose callees are too much to put in place.
pub(crate) fn too_large(function: Origin, limit: usize) -> Finding {
    let message = format!(
        "with the functions that it calls, this kernel function has more than {limit} expressions"
    );
    Finding::error(Code::LimitExceeded, function, message, "replace repeated calls by a loop")
}
