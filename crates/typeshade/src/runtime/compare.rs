//! Finds where a run on one tier first parts from the oracle's (Rule 11.26).

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use typeshade_call::{
    CallError, Callable, CallableKind, Event, JsonInputs, Output, Runtime, Tier, Value,
};
use typeshade_diagnostics::Location;
use typeshade_ir::Origin;
use typeshade_passes::probes::Probe;
use typeshade_passes::{DeterminismRow, Variation};

use crate::Program;

/// The first value on which two runs differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The statement. There is none if only the outputs show it, because watching each value
    /// changed what the driver does, or because there were too many to record.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// The global invocation id, in a compute entry.
    pub invocation: Option<[u32; 3]>,
    /// The number of the iteration, in a parallel loop.
    pub iteration: Option<u32>,
    /// The name and the value of that loop's counter, if the author wrote one.
    pub counter: Option<(String, Value)>,
    /// What the value is given to, or else its expression, with the path to the part that differs. If
    /// only one run traps, it is `trap`.
    pub variable: String,
    /// The oracle's value, or `None` if it went another way.
    pub oracle: Option<Value>,
    /// The other tier.
    pub tier: Tier,
    /// The same for that.
    pub other: Option<Value>,
    /// The rows of the determinism report for the operations that work it out, the loosest first.
    pub rows: Vec<DeterminismRow>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.iter().try_for_each(|location| write!(f, "{location}: "))?;
        write!(f, "`{}` differs", self.variable)?;
        self.invocation.iter().try_for_each(|id| write!(f, " in invocation {id:?}"))?;
        self.iteration.iter().try_for_each(|number| write!(f, " in iteration {number}"))?;
        self.counter.iter().try_for_each(|(name, value)| write!(f, ", where {name} = {value}"))?;
        for (tier, value) in [(Tier::Oracle, &self.oracle), (self.tier, &self.other)] {
            let tier = format!("{tier}:");
            match value {
                Some(value) => write!(f, "\n  {tier:7} {value}")?,
                None => write!(f, "\n  {tier:7} went another way before this")?,
            }
        }
        self.rows.iter().try_for_each(|DeterminismRow { op, elem, kind, accuracy, .. }| {
            write!(f, "\n  `{op}` on {elem} ({}): {accuracy}", format!("{kind:?}").to_lowercase())
        })
    }
}

/// Runs calls on the oracle and on another tier, each on its own copy of the inputs.
#[derive(Debug)]
pub struct Comparison {
    program: Program,
    runtimes: [Runtime; 2],
    inputs: [JsonInputs; 2],
    tolerance: f64,
    is_partial: bool,
    has_used_tier: bool,
}

/// An invocation or an iteration, after the number of the serial step before it. An id is by z, y and x.
type Thread = (usize, Option<[u32; 3]>, Option<u32>);

/// The values that a thread has logged, each after the barriers that it had passed.
type Trace<'e> = Vec<(u32, usize, &'e [Value])>;

impl Comparison {
    /// Compares with the tier of a runtime, which must have no sink. Floats may differ by
    /// `tolerance` times the larger of them, or of 1. With 0, their bits must agree.
    pub fn new(
        program: &Program,
        runtime: &Runtime,
        inputs: JsonInputs,
        tolerance: f64,
    ) -> Comparison {
        Comparison {
            program: program.clone(),
            runtimes: [runtime.clone().with_tier(Tier::Oracle), runtime.clone()],
            inputs: [inputs.clone(), inputs],
            tolerance,
            is_partial: false,
            has_used_tier: false,
        }
    }

    /// Whether a call has had too many values to compare them all. Its outputs still were.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// Whether anything has run on the other tier. A kernel function's serial code never runs on a GPU.
    pub fn has_used_tier(&self) -> bool {
        self.has_used_tier
    }

    /// Runs an export on both, and gives the first difference. If there is none and the oracle
    /// traps, that is the error.
    pub fn call(
        &mut self,
        name: &str,
        workgroups: Option<[u32; 3]>,
    ) -> Result<Option<Difference>, CallError> {
        let (traced, probes) = self.program.traced(name)?;
        let [expected, actual] =
            run_both(&self.runtimes, &mut self.inputs.clone(), &traced, workgroups);
        let outputs = [reached(&expected)?, reached(&actual)?];
        let is_cut = outputs.iter().any(|output| output.dropped > 0);
        self.is_partial |= is_cut;
        self.has_used_tier |= traced.kind() != CallableKind::Kernel
            || outputs[1].tier != Tier::Gpu
            || outputs[1].loops.iter().any(|it| it.tier == Tier::Gpu);
        // After a trap, the tiers need not have run the later invocations alike.
        let is_whole = !is_cut && expected.is_ok() && actual.is_ok();
        if let Some(difference) =
            self.first_difference(outputs.map(|it| threads(&it.events, &probes)), &probes, is_whole)
        {
            return Ok(Some(difference));
        }

        let results =
            run_both(&self.runtimes, &mut self.inputs, &self.program.callable(name)?, workgroups);
        let [expected, actual] = results.map(|result| match result {
            Err(CallError::Trap { trap, .. }) => Ok(Err(trap)),
            other => other.map(Ok),
        });
        let outputs = match [expected?, actual?] {
            [Ok(expected), Ok(actual)] => [expected, actual],
            [Err(expected), Err(actual)] if expected == actual => return Err(expected.into()),
            either => {
                let location =
                    either.iter().find_map(|it| Some(it.as_ref().err()?.location.clone()));
                let [oracle, other] = either.map(|it| {
                    Some(Value::Text(
                        it.err().map_or("none".to_owned(), |trap| trap.sentence()).into(),
                    ))
                });
                return Ok(Some(Difference {
                    location,
                    ..self.between("trap".to_owned(), oracle, other)
                }));
            }
        };
        self.inputs
            .iter_mut()
            .zip(&outputs)
            .for_each(|(inputs, output)| inputs.keep_lengths(output));
        let [expected, actual] = [0, 1]
            .map(|at| self.inputs[at].values().chain(outputs[at].value().map(|it| ("return", it))));
        Ok(expected.zip(actual).find_map(|((name, expected), (_, actual))| {
            self.part_that_differs(name, &expected, &actual)
        }))
    }

    fn first_difference(
        &self,
        [expected, actual]: [BTreeMap<Thread, Trace<'_>>; 2],
        probes: &[Probe],
        is_whole: bool,
    ) -> Option<Difference> {
        let in_thread = |(thread, expected): (&Thread, &Trace<'_>)| {
            let actual = actual.get(thread)?;
            let steps = if is_whole {
                expected.len().max(actual.len())
            } else {
                expected.len().min(actual.len())
            };
            (0..steps).find_map(|at| {
                let sides = [expected.get(at), actual.get(at)];
                let &(barriers, probe, _) = sides[0].or(sides[1])?;
                let Probe::Value { statement, value, name, .. } = &probes[probe] else {
                    return None;
                };
                let difference = match sides.map(|side| Some(side.filter(|it| it.1 == probe)?.2)) {
                    [Some(expected), Some(actual)] => expected
                        .iter()
                        .zip(actual)
                        .find_map(|(a, b)| self.part_that_differs(name, a, b))?,
                    [oracle, other] => {
                        let shown = |values: Option<&[Value]>| {
                            Some(values?.first().cloned().unwrap_or(Value::Undefined))
                        };
                        self.between(name.clone(), shown(oracle), shown(other))
                    }
                };
                Some(((thread.0, barriers, *thread), [*statement, *value], difference))
            })
        };
        let ((.., thread @ (_, id, iteration)), origins, difference) =
            expected.iter().filter_map(in_thread).min_by_key(|(order, ..)| *order)?;
        let counter =
            expected[&thread].iter().find_map(|(_, probe, values)| match &probes[*probe] {
                Probe::Value { name, is_counter: true, .. } => {
                    Some((name.clone(), values.first()?.clone()))
                }
                _ => None,
            });
        Some(Difference {
            counter,
            location: self.program.module().sources.locate(origins[0]),
            invocation: id.map(|[z, y, x]| [x, y, z]),
            iteration,
            rows: self.rows_within(origins),
            ..difference
        })
    }

    fn part_that_differs(
        &self,
        name: &str,
        expected: &Value,
        actual: &Value,
    ) -> Option<Difference> {
        let is_near = |a: f64, b: f64| {
            let allowed = self.tolerance * a.abs().max(b.abs()).max(1.0);
            a.to_bits() == b.to_bits()
                || a.is_nan() && b.is_nan()
                || allowed > 0.0 && allowed.is_finite() && (a - b).abs() <= allowed
        };
        let within = |step: String, inner: Difference| Difference {
            variable: format!("{name}{step}{}", inner.variable),
            ..inner
        };
        let agrees = match (expected, actual) {
            (Value::F32(a), Value::F32(b)) => is_near((*a).into(), (*b).into()),
            (Value::F64(a), Value::F64(b)) => is_near(*a, *b),
            (Value::List(a), Value::List(b)) if a.len() == b.len() => {
                let mut parts = a.iter().zip(b).enumerate();
                return parts.find_map(|(at, (a, b))| {
                    self.part_that_differs("", a, b).map(|inner| within(format!("[{at}]"), inner))
                });
            }
            (Value::Struct(a), Value::Struct(b)) => {
                let mut parts = a.iter().zip(b);
                return parts.find_map(|((field, a), (_, b))| {
                    self.part_that_differs("", a, b).map(|inner| within(format!(".{field}"), inner))
                });
            }
            // The numbers in a template can no longer be told apart.
            (Value::Text(_), Value::Text(_)) if self.tolerance > 0.0 => true,
            _ => expected == actual,
        };
        (!agrees)
            .then(|| self.between(name.to_owned(), Some(expected.clone()), Some(actual.clone())))
    }

    /// The rows for the operations of a statement's value. Those for any operation count if no other does.
    fn rows_within(&self, [statement, value]: [Origin; 2]) -> Vec<DeterminismRow> {
        let sources = &self.program.module().sources;
        let Some((file, span)) = sources.span(value).or(sources.span(statement)) else {
            return Vec::new();
        };
        let start = sources.locate(statement).unwrap_or_default().min(file.location(span.start));
        let within = start..file.location(span.end);
        let (general, mut own): (Vec<_>, Vec<_>) = self
            .program
            .reflect()
            .determinism
            .into_iter()
            .partition(|row| row.op == DeterminismRow::ANY);
        own.iter_mut().for_each(|row| row.sites.retain(|site| within.contains(site)));
        own.retain(|row| !row.sites.is_empty() && row.kind != Variation::Order);
        own.sort_by_key(|row| {
            [Variation::Rounding, Variation::Domain].iter().position(|kind| *kind == row.kind)
        });
        if own.is_empty() { general } else { own }
    }

    fn between(&self, variable: String, oracle: Option<Value>, other: Option<Value>) -> Difference {
        Difference {
            location: None,
            invocation: None,
            iteration: None,
            counter: None,
            variable,
            oracle,
            tier: self.runtimes[1].tier(),
            other,
            rows: Vec::new(),
        }
    }
}

fn run_both(
    runtimes: &[Runtime; 2],
    inputs: &mut [JsonInputs; 2],
    callable: &Callable,
    workgroups: Option<[u32; 3]>,
) -> [Result<Output, CallError>; 2] {
    [0, 1].map(|at| inputs[at].call(callable, &runtimes[at]).workgroups(workgroups).run())
}

/// What a run has given up to its end or its trap.
fn reached(result: &Result<Output, CallError>) -> Result<&Output, CallError> {
    match result {
        Ok(output) => Ok(output),
        Err(CallError::Trap { output, .. }) => Ok(output),
        Err(other) => Err(other.clone()),
    }
}

fn threads<'e>(events: &'e [Event], probes: &[Probe]) -> BTreeMap<Thread, Trace<'e>> {
    let mut threads = BTreeMap::<Thread, Trace<'e>>::new();
    let mut thread: Thread = (0, None, None);
    let mut barriers = 0;
    for Event { args, invocation, .. } in events {
        let [Value::Text(label), values @ ..] = &args[..] else { continue };
        let Ok(probe) = label.parse::<usize>() else { continue };
        let id = invocation.map(|[x, y, z]| [z, y, x]);
        if std::mem::replace(&mut thread.1, id) != id {
            barriers = 0;
        }
        match (&probes[probe], values) {
            (Probe::Step, _) => thread = (thread.0 + 1, None, None),
            (Probe::Iteration, [Value::U32(number)]) => thread.2 = Some(*number),
            (Probe::Barrier, _) => barriers += 1,
            _ => threads.entry(thread).or_default().push((barriers, probe, values)),
        }
    }
    threads
}
