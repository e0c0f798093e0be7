//! Runs one program in every way that must agree.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use typeshade::ir::{self, Module, Sugar, verify};
use typeshade::runtime::{CallError, Cancel, JsonInputs, Output, Runtime, Tier};
use typeshade::stages::passes::{self, FUNCTION_PASSES, Target, with_core_types};
use typeshade::{Code, Compiler, Level, Options, Program, Severity};
use typeshade_runtime::{Executor, Job, OutOfRange, RunOptions};

use super::generate::Start;
use super::node::Node;
use super::{kernels, reference};

/// How long a tier may take before it is said to hang.
const PATIENCE: Duration = Duration::from_secs(60);

/// One program with its input.
#[derive(Clone)]
pub struct Case {
    pub source: String,
    pub start: Start,
    pub portable: bool,
    pub input: Value,
}

/// What became of a program that showed no fault.
#[derive(PartialEq)]
pub enum Checked {
    Agrees,
    /// It was rightly refused, so nothing ran.
    Refused,
    /// It meets a documented difference from TypeScript, as shrinking may make it.
    LeftOut,
}

/// A change to the IR that stands where a pass does.
pub type Rewrite = fn(&mut Module);

/// The slower witnesses, which a batch may do without.
#[derive(Default)]
pub struct Witnesses {
    pub gpu: Option<Runtime>,
    pub node: Option<Node>,
    /// Whether Node is the only witness besides the reference.
    pub only_node: bool,
    /// A faulty pass, to show that the comparison notices one.
    pub planted: Option<Rewrite>,
}

impl Case {
    pub fn new(source: String, start: Start, portable: bool, seed: u64) -> Case {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut list = |length| (0..length).map(|_| random.i32(-50..50)).collect::<Vec<_>>();
        let a = list(1)[0];
        let b = list(1)[0];
        let input = match start {
            Start::Function | Start::Plain => json!({ "a": a, "b": b }),
            Start::Entry => json!({ "a": a, "out": list(18) }),
            Start::Kernel => kernels::input(&mut random),
        };
        Case { source, start, portable, input }
    }

    pub fn compile(
        &self,
        level: Level,
        rewrite: Option<Rewrite>,
    ) -> Result<Program, typeshade::CompileError> {
        let mut compiler = Compiler::new(Options { level, ..Options::default() });
        compiler.set_file("fuzz.shade.ts", self.source.as_str());
        rewrite.into_iter().for_each(|rewrite| compiler.add_pass(rewrite));
        compiler.compile("fuzz.shade.ts")
    }

    pub fn workgroups(&self) -> Option<[u32; 3]> {
        (self.start == Start::Entry).then_some([3, 1, 1])
    }

    /// All that a host can see of a run. After a trap the arrays are unspecified.
    pub fn observe(&self, program: &Program, runtime: &Runtime) -> Result<Value> {
        let callable = program.callable("main")?;
        let mut inputs = JsonInputs::parse(std::slice::from_ref(&callable), &self.input)?;
        let cancel = Cancel::default();
        let runtime = runtime.clone().with_cancel(cancel.clone());
        let call = inputs.call(&callable, &runtime);
        let call =
            if let Some(counts) = self.workgroups() { call.workgroups(counts) } else { call };
        match within_patience(&cancel, || call.run()) {
            Ok(output) => {
                let mut outputs = json!(inputs);
                for (name, list) in outputs.as_object_mut().into_iter().flatten() {
                    if let (Some(list), Some(length)) = (list.as_array_mut(), output.pushed(name)) {
                        list.truncate(length as usize);
                    }
                }
                let result = output.value();
                Ok(json!({ "result": result, "events": events(&output), "outputs": outputs }))
            }
            Err(CallError::Trap { trap, output }) => Ok(
                json!({ "trap": format!("{}: {}", trap.location, trap.message), "events": events(&output) }),
            ),
            Err(CallError::Cancelled) => bail!("it hangs"),
            Err(other) => Err(other.into()),
        }
    }

    /// Compares every way of running the program with the reference. An entry, which no pass cuts
    /// up, is compared with the oracle on the front end's IR, and so is a plain program, for
    /// which Node vouches.
    pub fn check(&self, witnesses: &mut Witnesses) -> Result<Checked> {
        if let Some(node) = witnesses.node.as_mut().filter(|_| self.start == Start::Plain)
            && node.meets_a_difference(self)?
        {
            return Ok(Checked::LeftOut);
        }
        let program = match self.compile(Level::O1, None) {
            // Only a program that may copy can lose a write.
            Err(error) if !self.portable && only_loses_writes(&error) => {
                return Ok(Checked::Refused);
            }
            compiled => compiled.context("refused")?,
        };
        let oracle = Runtime::new(Tier::Oracle);
        let cpu = Runtime::new(Tier::Cpu);
        let expected = match self.start {
            Start::Entry | Start::Plain => self.observe(&program, &oracle).context("the oracle")?,
            _ => reference::run(program.module(), &self.input).context("the reference")?,
        };
        if let Some(node) = witnesses.node.as_mut().filter(|_| self.portable) {
            node.agrees(self, &expected).context("Node")?;
        }
        if witnesses.only_node {
            return Ok(Checked::Agrees);
        }
        crate::goldens::check(&program).context("invalid")?;
        let agree = |what: &'static str, program: &Program, runtime: &Runtime| {
            let seen = self.observe(program, runtime).context(what)?;
            ensure!(
                seen == expected,
                anyhow::anyhow!("expected {expected}\n   found {seen}").context(what)
            );
            Ok(())
        };
        if let Some(planted) = witnesses.planted {
            let faulty = self.compile(Level::O1, Some(planted))?;
            // The compiler drops a pass's tags, so they are checked apart from it.
            let mut tagged = program.module().clone();
            planted(&mut tagged);
            self.check_known(&tagged).context("the planted fault")?;
            return agree("the planted fault", &faulty, &oracle).map(|()| Checked::Agrees);
        }
        agree("the oracle", &program, &oracle)?;
        let module = program.module();
        let main = module.function(module.exports["main"]);
        if main.is_kernel() {
            let kernel = passes::kernel::split(module, main);
            verify(&kernel.module, Sugar::Removed).context("invalid steps")?;
        } else {
            agree("the oracle after the passes", &self.compile(Level::O1, Some(lower))?, &oracle)?;
            self.check_known(&with_core_types(program.desugared(), Target::Trapping))
                .context("core type inference")?;
        }
        agree("cpu at -O1", &program, &cpu)?;
        agree("cpu at -O0", &self.compile(Level::O0, None)?, &cpu)?;
        if let Some(gpu) = &witnesses.gpu {
            agree("gpu", &program, gpu)?;
        }
        Ok(Checked::Agrees)
    }

    /// Has the oracle assert every `known` tag of a plain function.
    fn check_known(&self, module: &Module) -> Result<()> {
        if self.start != Start::Function {
            return Ok(());
        }
        let args = ["a", "b"]
            .map(|name| ir::Literal::I32(self.input[name].as_i64().unwrap_or(0) as i32).into());
        let run = |oracle: typeshade_oracle::Oracle| {
            oracle.run(
                Job::Call { function: module.exports["main"], args: &args },
                &mut Vec::new(),
                &RunOptions::default(),
            )
        };
        let oracle = || typeshade_oracle::Oracle::new(module.clone(), OutOfRange::Trap);
        match (run(oracle())?, run(oracle().checking_known())?) {
            (plain, checked) if plain == checked => Ok(()),
            (_, checked) => bail!("{:?}", checked.trap),
        }
    }
}

fn only_loses_writes(error: &typeshade::CompileError) -> bool {
    let mut errors = error.diagnostics().iter().filter(|it| it.severity == Severity::Error);
    errors.all(|it| it.code == Code::LostWrite)
}

fn events(output: &Output) -> Value {
    let events = output.events.iter();
    events
        .map(|event| {
            json!({ "args": event.args, "line": event.span.line, "invocation": event.invocation })
        })
        .collect()
}

/// Does some work, and cancels it if it takes too long.
fn within_patience<R>(cancel: &Cancel, work: impl FnOnce() -> R) -> R {
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if finished.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                cancel.cancel();
            }
        });
        let _working = working;
        work()
    })
}

/// Every pass between the front end and WGSL, with the verifier after each.
fn lower(module: &mut Module) {
    for pass in FUNCTION_PASSES {
        pass.apply(module);
        verify(module, Sugar::Allowed)
            .unwrap_or_else(|error| panic!("after {}: {error}", pass.name));
    }
    passes::specialise_places(module);
}
