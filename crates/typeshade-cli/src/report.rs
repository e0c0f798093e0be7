//! Prints a run on standard output: its events as they come, and then how it went.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Stdout, Write};
use std::process::{self, ExitCode};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::json;
use typeshade::runtime::{
    CallError, Event, GradientVerdict, JsonInputs, LoopReport, Output, Race, Scene, Tier, Trap,
    Value,
};
use typeshade::{Diagnostic, Location, Program};

use crate::common::Format;
use crate::interrupt;

/// How long a cancelled run may print nothing. A driver or a code generator cannot be interrupted.
const GRACE: Duration = Duration::from_secs(2);

/// The report of one command. Clones share it.
#[derive(Clone)]
pub struct Reporter(Arc<Mutex<Page>>);

struct Page {
    format: Format,
    out: BufWriter<Stdout>,
    events: u64,
    /// The data races, if they were looked for.
    races: Option<Vec<Race>>,
    /// The gradients, if they were checked.
    gradients: Option<Vec<GradientVerdict>>,
    /// Whether the report is complete.
    is_closed: bool,
    /// Nothing is written after the first failure.
    written: io::Result<()>,
}

#[derive(Serialize)]
pub struct TrapReport<'a> {
    message: String,
    #[serde(flatten)]
    location: &'a Location,
    #[serde(flatten)]
    scene: &'a Scene,
}

impl TrapReport<'_> {
    pub fn of(trap: &Trap) -> TrapReport<'_> {
        TrapReport { message: trap.sentence(), location: &trap.location, scene: &trap.scene }
    }
}

/// What follows `console` in the JSON of a run that came to its end or to a trap.
#[derive(Serialize)]
struct Ending<'a> {
    tier: Tier,
    result: Option<Value>,
    outputs: &'a JsonInputs,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pushed: BTreeMap<&'a str, usize>,
    dropped: u64,
    loops: &'a [LoopReport],
    diagnostics: &'a [Diagnostic],
    #[serde(skip_serializing_if = "Option::is_none")]
    trap: Option<TrapReport<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    races: Option<&'a [Race]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gradients: Option<&'a [GradientVerdict]>,
}

const JSON_START: &[u8] = br#"{"console":["#;

impl Page {
    fn write(&mut self, write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
        if self.written.is_ok() && !self.is_closed {
            self.written = write(&mut self.out);
        }
    }

    /// Ends the list of events, and the object, with the fields of `rest`.
    fn end_json(&mut self, rest: &impl Serialize) {
        let start = if self.events == 0 { JSON_START } else { b"" };
        self.write(|out| {
            let object = serde_json::to_vec(rest)?;
            [start, b"],", &object[1..], b"\n"].iter().try_for_each(|part| out.write_all(part))
        });
    }

    /// A reader that has stopped listening is no fault.
    fn close(&mut self) -> Result<()> {
        self.write(Write::flush);
        self.is_closed = true;
        match std::mem::replace(&mut self.written, Ok(())) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot write the output"),
        }
    }
}

impl Reporter {
    pub fn new(format: Format) -> Reporter {
        let out = BufWriter::with_capacity(1 << 16, io::stdout());
        let page = Page {
            format,
            out,
            events: 0,
            races: None,
            gradients: None,
            is_closed: false,
            written: Ok(()),
        };
        Reporter(Arc::new(Mutex::new(page)))
    }

    fn page(&self) -> MutexGuard<'_, Page> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn event(&self, tier: Tier, event: &Event) {
        let mut page = self.page();
        let before = if page.events == 0 { JSON_START } else { b"," };
        match page.format {
            Format::Human => page.write(|out| writeln!(out, "{} {event}", tier.processor())),
            Format::Json => page.write(|out| {
                out.write_all(before)?;
                Ok(serde_json::to_writer(out, event)?)
            }),
        }
        page.events += 1;
    }

    /// Reports races at once, since a run that has one may not end, and again in the JSON.
    pub fn show_races(&self, races: Vec<Race>) {
        races.iter().for_each(|race| eprintln!("error: {race}"));
        self.page().races = Some(races);
    }

    /// Reports the check of the gradients at once, and again in the JSON.
    pub fn show_gradients(&self, checked: Result<Vec<GradientVerdict>, CallError>) {
        let verdicts = match checked {
            Ok(verdicts) if verdicts.is_empty() => {
                eprintln!(
                    "error: the run took no gradient to check; run an export that is, or calls, `grad(f)`"
                );
                verdicts
            }
            Ok(verdicts) => verdicts,
            Err(failure) => {
                eprintln!("error: the gradients could not be checked: {failure}");
                Vec::new()
            }
        };
        for verdict in &verdicts {
            eprintln!("{}: {verdict}", if verdict.mismatch.is_some() { "error" } else { "note" });
        }
        self.page().gradients = Some(verdicts);
    }

    /// The number of events so far.
    pub fn events(&self) -> u64 {
        self.page().events
    }

    pub fn flush(&self) {
        self.page().write(Write::flush);
    }

    /// Whether what is printed still arrives.
    pub fn is_heard(&self) -> bool {
        self.page().written.is_ok()
    }

    /// Ends an interrupted command once it has gone a while without an event.
    pub fn exit_when_quiet(&self) -> ! {
        let mut printed = None;
        while printed != Some(self.events()) {
            printed = Some(self.events());
            std::thread::sleep(GRACE);
        }
        self.exit_interrupted()
    }

    /// Completes the report of a run that Ctrl-C has stopped. Dropping a GPU would wait for its work.
    pub fn exit_interrupted(&self) -> ! {
        let mut page = self.page();
        if page.format == Format::Json {
            page.end_json(&json!({ "interrupted": true }));
        }
        _ = page.close();
        eprintln!("error: the run was interrupted");
        process::exit(interrupt::STATUS)
    }

    /// Prints how a run went. A run that failed is status 1, and a wrong call is an error.
    pub fn finish(
        &self,
        program: &Program,
        name: &str,
        inputs: &JsonInputs,
        outcome: &Result<Output, CallError>,
    ) -> Result<ExitCode> {
        let (output, trap) = match outcome {
            Ok(output) => (output, None),
            Err(CallError::Trap { trap, output }) => (&**output, Some(trap)),
            Err(failure) => return self.fail(failure),
        };
        output.events.iter().for_each(|event| self.event(output.tier, event));
        let mut page = self.page();
        let (races, gradients) = (page.races.take(), page.gradients.take());
        match page.format {
            Format::Json => page.end_json(&Ending {
                tier: output.tier,
                result: output.value(),
                outputs: inputs,
                pushed: inputs.lengths().collect(),
                dropped: output.dropped,
                loops: &output.loops,
                diagnostics: &crate::execute::of_a_run(program.warnings()),
                trap: trap.map(TrapReport::of),
                races: races.as_deref(),
                gradients: gradients.as_deref(),
            }),
            Format::Human => page.write(|out| {
                output.write_dropped(name, out)?;
                if trap.is_none() { write_results(out, inputs, output) } else { Ok(()) }
            }),
        }
        page.close()?;
        trap.inspect(|trap| eprintln!("error: the run trapped at {trap}"));
        let has_failed = trap.is_some()
            || races.is_some_and(|races| !races.is_empty())
            || gradients.is_some_and(|all| {
                all.iter().all(|it| it.compared == 0) || all.iter().any(|it| it.mismatch.is_some())
            });
        Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn fail(&self, failure: &CallError) -> Result<ExitCode> {
        if matches!(failure, CallError::Cancelled) && interrupt::has_come() {
            self.exit_interrupted();
        }
        let mut page = self.page();
        if page.format == Format::Json && page.events > 0 {
            page.end_json(&json!({ "error": failure.to_string() }));
        }
        page.close()?;
        match failure {
            // The reader has gone.
            CallError::Cancelled => Ok(ExitCode::SUCCESS),
            CallError::Input { .. } | CallError::NoSuchEntry { .. } => bail!("{failure}"),
            _ => {
                eprintln!("error: {failure}");
                Ok(ExitCode::FAILURE)
            }
        }
    }
}

fn write_results(out: &mut impl Write, inputs: &JsonInputs, output: &Output) -> io::Result<()> {
    for LoopReport { file, line, parallel, tier } in &output.loops {
        let file = file.as_ref().map(|file| format!(" of {file}")).unwrap_or_default();
        writeln!(
            out,
            "loop on line {line}{file}: {}, on the {tier} tier",
            if *parallel { "parallel" } else { "serial" }
        )?;
    }
    for (name, contents) in inputs.outputs() {
        write!(out, "{name} = ")?;
        serde_json::to_writer(&mut *out, &contents)?;
        writeln!(out)?;
    }
    inputs.lengths().try_for_each(|(name, length)| writeln!(out, "{name}.length = {length}"))?;
    output.value().map_or(Ok(()), |result| writeln!(out, "result = {result}"))
}
