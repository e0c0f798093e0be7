//! Makes a program log each value as it works it out, so that two runs can be compared.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_diagnostics::SourceMap;
use typeshade_ir::*;

use crate::edit;
use crate::kernel::{Kernel, Step};

/// A value with more lanes than this shows where its parts are used.
const MOST_LANES: usize = 64;

/// What a `console` call stands for. Its first argument is the probe's position, as a label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Probe {
    /// The values that follow are those of an expression, or of the author's own `console` call.
    Value {
        /// The statement.
        statement: Origin,
        /// What works them out.
        value: Origin,
        /// What they are given to, in the author's words.
        name: String,
    },
    /// An invocation has passed a barrier.
    Barrier,
    /// A serial step of a kernel function starts.
    Step,
    /// The iteration of a kernel loop whose number follows starts.
    Iteration,
}

/// Adds probes to a desugared module.
pub fn add(module: &mut Module) -> Vec<Probe> {
    add_with(module, &FxHashMap::default())
}

/// Adds probes to a kernel function that is already split, so that they change no loop's verdict.
pub fn add_to_kernel(kernel: &mut Kernel) -> Vec<Probe> {
    let mut starts = FxHashMap::default();
    for step in &mut kernel.steps {
        match step {
            Step::Serial(routine) => {
                starts.insert(routine.function, Probe::Step);
                routine.is_brief = false;
            }
            Step::Parallel(step) => {
                starts.insert(step.iteration, Probe::Iteration);
                // Each cell would repeat the statements of its row.
                step.grid = None;
            }
            _ => {}
        }
    }
    add_with(&mut kernel.module, &starts)
}

fn add_with(module: &mut Module, starts: &FxHashMap<FuncId, Probe>) -> Vec<Probe> {
    let mut probes = Vec::new();
    for function in module.functions.values_mut().map(Arc::make_mut) {
        let (mut body, start) = (std::mem::take(&mut function.body), starts.get(&function.id()));
        let trip = (start == Some(&Probe::Iteration))
            .then(|| function.local(function.params[0], function.origin));
        let origin = function.origin;
        let mut prober = Prober { function, sources: &module.sources, probes: &mut probes };
        prober.block(&mut body);
        body.splice(
            ..0,
            start.map(|start| prober.log(start.clone(), trip.map(LogArg::Value), origin)),
        );
        function.body = body;
        function.refresh_effects();
    }
    crate::relink::relink(module);
    // A call that logs may not stand inside an expression.
    *module = crate::desugar(module);
    probes
}

struct Prober<'a> {
    function: &'a mut Function,
    sources: &'a SourceMap,
    probes: &'a mut Vec<Probe>,
}

impl Prober<'_> {
    fn log(
        &mut self,
        probe: Probe,
        args: impl IntoIterator<Item = LogArg>,
        origin: Origin,
    ) -> Stmt {
        let label = LogArg::Label(self.probes.len().to_string().into());
        self.probes.push(probe);
        StmtKind::Log(LogMethod::Log, [label].into_iter().chain(args).collect()).at(origin)
    }

    /// Binds a value ahead of its statement, and logs it.
    fn watch(&mut self, block: &mut Block, statement: Origin, id: ExprId, name: &str) {
        let Expr { ty, origin: value, .. } = self.function[id].clone();
        let is_authors =
            self.sources.span(statement).is_some() && !self.sources.is_in_prelude(statement);
        if is_authors && ty.is_value() && ty.lane_count() <= MOST_LANES {
            block.push(edit::bind(self.function, id));
            let shown = LogArg::Value(self.function.duplicate(id));
            block.push(self.log(
                Probe::Value { statement, value, name: name.to_owned() },
                [shown],
                statement,
            ));
        }
    }

    fn block(&mut self, block: &mut Block) {
        with_stack(|| {
            std::mem::take(block).into_iter().for_each(|stmt| self.statement(block, stmt))
        });
    }

    fn statement(&mut self, block: &mut Block, mut stmt: Stmt) {
        let origin = stmt.origin;
        let mut waits = false;
        stmt.kind.for_each_expr(|id| {
            waits |= matches!(self.function[*id].kind, ExprKind::Builtin(it, _) if it.effect().contains(Effect::BARRIER));
        });
        match &mut stmt.kind {
            &mut StmtKind::Let(local, Some(value)) if !self.function[local].generated => {
                self.watch(block, origin, value, &self.function[local].name.clone());
            }
            StmtKind::Assign(place, op, value) => {
                if let Some(op) = op.take() {
                    let old = self.function.duplicate(*place);
                    *value = self.function.binary(op, old, *value);
                    self.function[*value].origin = origin;
                }
                let name = self.sources.text(self.function[*place].origin).unwrap_or("a variable");
                if !matches!(self.function.root(*place), Some(Root::Local(it)) if self.function[it].generated)
                {
                    self.watch(block, origin, *value, name);
                }
            }
            // A serial step returns its registers.
            &mut StmtKind::Return(Some(value)) if !self.function.id().is_generated() => {
                self.watch(block, origin, value, "return")
            }
            &mut StmtKind::If(condition, ..) => self.watch(block, origin, condition, "if"),
            StmtKind::Log(_, args) => {
                let probe =
                    Probe::Value { statement: origin, value: origin, name: "console".to_owned() };
                stmt = self.log(probe, std::mem::take(args), origin);
            }
            _ => {}
        }
        match &mut stmt.kind {
            StmtKind::Loop(repeat) => self.block(&mut repeat.body),
            kind => kind.for_each_block_mut(|inner| self.block(inner)),
        }
        block.push(stmt);
        block.extend(waits.then(|| self.log(Probe::Barrier, [], origin)));
    }
}
