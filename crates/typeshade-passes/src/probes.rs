//! Makes a program log each value as it works it out, so that two runs can be compared.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_diagnostics::SourceMap;
use typeshade_ir::*;

use crate::edit;
use crate::kernel::{Kernel, Step};

/// A value with more lanes than this shows where its parts are used.
const MOST_LANES: usize = 64;

/// The most characters of an expression that name it.
const LONGEST_NAME: usize = 60;

/// What a `console` call stands for. Its first argument is the probe's position, as a label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Probe {
    /// The values that follow are those of an expression, or of the author's own `console` call.
    Value {
        /// The statement.
        statement: Origin,
        /// What works them out.
        value: Origin,
        /// What they are given to, or else that expression, in the author's words.
        name: String,
        /// Whether it is the counter of a kernel loop.
        is_counter: bool,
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
                starts.insert(routine.function, (Probe::Step, None));
                routine.is_brief = false;
            }
            Step::Parallel(step) => {
                starts.insert(step.iteration, (Probe::Iteration, step.counter.clone()));
                // Each cell would repeat the statements of its row.
                step.grid = None;
            }
            _ => {}
        }
    }
    add_with(&mut kernel.module, &starts)
}

/// `starts` has the probe that a function starts with, and the name of its counter.
fn add_with(module: &mut Module, starts: &FxHashMap<FuncId, (Probe, Option<Name>)>) -> Vec<Probe> {
    let mut probes = Vec::new();
    for function in module.functions.values_mut().map(Arc::make_mut) {
        let mut body = std::mem::take(&mut function.body);
        let (start, counter) = starts.get(&function.id()).cloned().unzip();
        let trip = (start == Some(Probe::Iteration))
            .then(|| function.local(function.params[0], function.origin));
        let origin = function.origin;
        let mut prober = Prober {
            function,
            sources: &module.sources,
            probes: &mut probes,
            counter: counter.flatten(),
        };
        prober.block(&mut body);
        body.splice(..0, start.map(|start| prober.log(start, trip.map(LogArg::Value), origin)));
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
    counter: Option<Name>,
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

    /// Whether the author wrote an expression in a statement. The compiler's own have that statement's place.
    fn is_written_in(&self, statement: Origin, id: ExprId) -> bool {
        let [outer, inner] = [statement, self.function[id].origin].map(|it| self.sources.span(it));
        outer.zip(inner).is_some_and(|((_, outer), (_, inner))| {
            outer != inner && outer.start <= inner.start && inner.end <= outer.end
        })
    }

    fn name_of(&self, origin: Origin) -> String {
        let text = self.sources.text(origin).unwrap_or("a value");
        let name =
            String::from_iter(text.chars().take_while(|it| !it.is_control()).take(LONGEST_NAME));
        if name == text { name } else { name + "..." }
    }

    /// The statement that logs an expression, if that is worth it.
    fn show(&mut self, statement: Origin, id: ExprId, name: String) -> Option<Stmt> {
        let Expr { ty, origin: value, .. } = self.function[id].clone();
        let is_authors =
            self.sources.span(statement).is_some() && !self.sources.is_in_prelude(statement);
        let is_counter = self.counter.take_if(|counter| *counter == name).is_some();
        (is_counter || is_authors && ty.is_value() && ty.lane_count() <= MOST_LANES).then(|| {
            let shown = LogArg::Value(self.function.duplicate(id));
            self.log(Probe::Value { statement, value, name, is_counter }, [shown], statement)
        })
    }

    /// Binds a value ahead of its statement, and logs it.
    fn watch(&mut self, block: &mut Block, statement: Origin, id: ExprId, name: String) {
        if self.function[id].ty.is_value() {
            block.push(edit::bind(self.function, id));
            block.extend(self.show(statement, id, name));
        }
    }

    /// The same for an operand that is given to no variable.
    fn watch_operand(&mut self, block: &mut Block, statement: Origin, id: ExprId) {
        if self.is_written_in(statement, id) {
            self.watch(block, statement, id, self.name_of(self.function[id].origin));
        }
    }

    /// Logs a loop's test before each time that it is made. One without floats follows from earlier values.
    fn watch_tests(&mut self, statement: Origin, repeat: &mut Loop) {
        for test in repeat.condition.into_iter().chain(repeat.repeat_if) {
            let is_float = |expr: &Expr| expr.ty.scalar().is_some_and(Scalar::is_float);
            if self.function.any_expr(test, is_float)
                && !self.function.any_expr(test, |expr| expr.kind.is_writing())
            {
                let name = self.name_of(self.function[test].origin);
                if repeat.condition == Some(test) {
                    repeat.init.extend(self.show(statement, test, name.clone()));
                }
                repeat.update.extend(self.show(statement, test, name));
            }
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
                self.watch(block, origin, value, self.function[local].source_name().to_owned());
            }
            &mut (StmtKind::Let(_, Some(value))
            | StmtKind::If(value, ..)
            | StmtKind::Switch(value, _)) => {
                self.watch_operand(block, origin, value);
            }
            StmtKind::Assign(place, op, value)
                if self.is_written_in(origin, *place)
                    && !matches!(self.function.root(*place), Some(Root::Local(it)) if self.function[it].generated) =>
            {
                if let Some(op) = op.take() {
                    let old = self.function.duplicate(*place);
                    *value = self.function.binary(op, old, *value);
                    self.function[*value].origin = origin;
                }
                self.watch(block, origin, *value, self.name_of(self.function[*place].origin));
            }
            // What a texture store or an atomic is given.
            &mut StmtKind::Eval(call)
                if let ExprKind::Builtin(_, args) = &self.function[call].kind
                    && let [_, .., value] = args[..] =>
            {
                self.watch_operand(block, origin, value);
            }
            // A serial step returns its registers.
            &mut StmtKind::Return(Some(value)) if !self.function.id().is_generated() => {
                self.watch(block, origin, value, self.name_of(self.function[value].origin))
            }
            StmtKind::Loop(repeat) => self.watch_tests(origin, repeat),
            StmtKind::Log(_, args) => {
                let name = self.name_of(origin);
                let probe =
                    Probe::Value { statement: origin, value: origin, name, is_counter: false };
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
