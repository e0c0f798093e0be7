//! Builds one function's graph by WGSL's rules, and sums it up for its callers.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use typeshade_ir::*;

use super::graph::{Graph, Node};
use super::variables::{Values, Variables};
use crate::findings::uniformity::{Control, Need, Source, Via};
use crate::stage::Stage;

/// The uniformity analysis of one function (Rule 8.5).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uniformity {
    /// In the order of their ids.
    pub(super) callees: SmallVec<[(FuncId, Arc<Contract>); 4]>,
    /// The `read_write` buffers among the globals that it reaches.
    pub(super) writable: SmallVec<[GlobalId; 2]>,
}

/// What the uniformity analysis finds in one function.
#[derive(Debug)]
pub struct Analysis {
    pub(super) contract: Arc<Contract>,
    /// The needs that fail whoever calls it.
    pub(super) failures: Vec<Failure>,
}

#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub need: Need,
    pub source: Source,
    pub via: Via,
}

/// What a function asks of its callers and gives to them. Its *inputs* are the control flow at the
/// call and then each parameter.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Contract {
    /// Which input each need depends on.
    needs: Vec<(usize, Need, Via)>,
    /// The result, and then what each parameter holds afterwards.
    outputs: Vec<Dependence>,
}

#[derive(Debug, PartialEq, Eq)]
struct Dependence {
    inputs: Vec<usize>,
    source: Option<Source>,
}

/// A statement that picks one of several arms.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    If,
    Switch,
}

/// The ways in which statements can end: WGSL's *behaviours*.
#[derive(Clone, Copy, Default, PartialEq)]
struct Ends {
    next: bool,
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Ends {
    const NONE: Ends = Ends { next: false, breaks: false, continues: false, returns: false };
    const NEXT: Ends = Ends { next: true, ..Ends::NONE };

    fn or(self, other: Ends) -> Ends {
        Ends {
            next: self.next | other.next,
            breaks: self.breaks | other.breaks,
            continues: self.continues | other.continues,
            returns: self.returns | other.returns,
        }
    }
}

struct Flow<'a> {
    stage: &'a Uniformity,
    function: &'a Function,
    graph: Graph,
    /// The control flow at the current point.
    here: Node,
    variables: Variables,
    /// The values at each `break` of the enclosing statements, and at each `continue`.
    breaks: Vec<Vec<Values>>,
    continues: Vec<Vec<Values>>,
    outputs: Vec<Node>,
    needs: Vec<(Node, Need, Via)>,
}

impl Stage for Uniformity {
    type Output = Arc<Analysis>;

    fn run(&self, function: &Arc<Function>) -> Arc<Analysis> {
        Arc::new(analyse(self, function))
    }
}

fn analyse(stage: &Uniformity, function: &Function) -> Analysis {
    let mut graph = Graph::default();
    let mut inputs: Vec<_> = (0..=function.params.len()).map(|_| graph.node([])).collect();
    let outputs = inputs.iter().map(|_| graph.node([])).collect();
    let is_compute =
        function.entry().is_some_and(|entry| entry.stage == typeshade_ir::Stage::Compute);
    for input in function.entry().iter().flat_map(|entry| &entry.inputs).rev() {
        use BuiltinValue::{NumSubgroups, NumWorkgroups, SubgroupSize, WorkgroupId};
        let param = function.signature.params[input.param as usize].name.clone();
        let source = match (&input.io, input.field) {
            (Io::Builtin { value: WorkgroupId | NumWorkgroups | NumSubgroups, .. }, _) => continue,
            (Io::Builtin { value: SubgroupSize, .. }, _) if is_compute => continue,
            (Io::Builtin { value, .. }, None) => Source::BuiltinInput { param, value: *value },
            _ => Source::Input(param),
        };
        inputs[input.param as usize + 1] = graph.source(source);
    }
    let mut flow = Flow {
        stage,
        function,
        graph,
        here: inputs[0],
        variables: Variables::default(),
        breaks: Vec::new(),
        continues: Vec::new(),
        outputs,
        needs: Vec::new(),
    };
    for (param, input) in function.params.iter().zip(&inputs[1..]) {
        flow.declare(*param, *input);
    }
    if flow.block(&function.body).next {
        flow.leave();
    }

    let Flow { graph, outputs, needs, .. } = flow;
    let non_uniform = graph.non_uniform();
    let reach: Vec<_> = inputs.iter().map(|input| graph.depending_on(*input)).collect();
    let inputs_of = |node| {
        (0..reach.len())
            .zip(&reach)
            .filter_map(move |(input, spread)| Some((input, spread.get(node)?.1)))
    };
    let mut failures = Vec::new();
    let mut passed_on = Vec::new();
    let mut seen = FxHashSet::default();
    for (node, need, inner) in needs {
        match non_uniform.get(node) {
            Some((source, via)) => {
                failures.push(Failure { need, source: source.clone(), via: via.or(inner) })
            }
            None => passed_on.extend(
                inputs_of(node)
                    .filter(|(input, _)| seen.insert((*input, need)))
                    .map(|(input, via)| (input, need, via.or(inner))),
            ),
        }
    }
    let dependence = |node| Dependence {
        inputs: inputs_of(node).map(|(input, _)| input).collect(),
        source: non_uniform.get(node).map(|(source, _)| source.clone()),
    };
    let outputs = outputs.into_iter().map(dependence).collect();
    Analysis { contract: Arc::new(Contract { needs: passed_on, outputs }), failures }
}

impl Flow<'_> {
    fn declare(&mut self, local: LocalId, value: Node) {
        match self.function[local].mutable {
            true => self.variables.declare_variable(local, value),
            false => self.variables.declare_constant(local, value),
        }
    }

    /// Walks statements whose variables end with them.
    fn block(&mut self, block: &[Stmt]) -> Ends {
        let outer = self.variables.values.len();
        let ends = self.statements(block);
        self.variables.values.truncate(outer);
        ends
    }

    fn statements(&mut self, block: &[Stmt]) -> Ends {
        let mut ends = Ends::NEXT;
        for stmt in block {
            ends = Ends { next: false, ..ends }.or(with_stack(|| self.statement(stmt)));
            if !ends.next {
                break;
            }
        }
        ends
    }

    fn statement(&mut self, stmt: &Stmt) -> Ends {
        match &stmt.kind {
            StmtKind::Let(local, value) => {
                let value = value.map_or(self.here, |value| self.expr(value));
                self.declare(*local, value);
            }
            StmtKind::Assign(place, op, value) => {
                let mut value = self.expr(*value);
                if op.is_some() || self.function.base(*place).is_some() {
                    let old = self.expr(*place);
                    value = self.graph.join(value, old);
                }
                self.store(*place, value);
            }
            StmtKind::Eval(value) => _ = self.expr(*value),
            StmtKind::If(condition, then, otherwise) => {
                return self.branch(
                    *condition,
                    [&then[..], otherwise].into_iter(),
                    Choice::If,
                    stmt,
                );
            }
            StmtKind::Switch(selector, cases) => {
                let fallback = (!cases.iter().any(|case| case.default)).then_some(&[][..]);
                let arms = cases.iter().map(|case| &case.body[..]).chain(fallback);
                return self.branch(*selector, arms, Choice::Switch, stmt);
            }
            StmtKind::Loop(repeat) => return self.repeat(repeat, stmt.origin),
            StmtKind::Block(block) => return self.block(block),
            StmtKind::Break(_) => {
                self.breaks
                    .last_mut()
                    .into_iter()
                    .for_each(|all| all.push(self.variables.values.clone()));
                return Ends { breaks: true, ..Ends::NONE };
            }
            StmtKind::Continue(_) => {
                self.continues
                    .last_mut()
                    .into_iter()
                    .for_each(|all| all.push(self.variables.values.clone()));
                return Ends { continues: true, ..Ends::NONE };
            }
            StmtKind::Return(value) => {
                let value = value.map_or(self.here, |value| self.expr(value));
                self.graph.link(self.outputs[0], value);
                self.leave();
                return Ends { returns: true, ..Ends::NONE };
            }
            // A discarded invocation lives on as a helper, and `console` leaves no branch behind.
            StmtKind::Discard | StmtKind::Log(..) | StmtKind::Push(..) => {}
        }
        Ends::NEXT
    }

    /// Hands the parameters' values to the caller.
    fn leave(&mut self) {
        for (output, param) in self.outputs[1..].iter().zip(&self.function.params) {
            self.graph.link(*output, self.variables.get(*param).unwrap_or(self.here));
        }
    }

    fn store(&mut self, place: ExprId, value: Node) {
        if let Some(Root::Local(local)) = self.function.root(place) {
            self.variables.set(local, value);
        }
    }

    /// The values where several paths meet. With no path, they no longer matter.
    fn merge(&mut self, paths: Vec<Values>) {
        let mut paths = paths.into_iter();
        let Some(mut merged) = paths.next() else { return };
        // A jump leaves scopes whose variables have ended here.
        merged.truncate(self.variables.values.len());
        for path in paths {
            for (value, other) in merged.iter_mut().zip(path) {
                *value = self.graph.join(*value, other);
            }
        }
        self.variables.values = merged;
    }

    fn branch<'b>(
        &mut self,
        condition: ExprId,
        arms: impl Iterator<Item = &'b [Stmt]>,
        choice: Choice,
        stmt: &Stmt,
    ) -> Ends {
        let before = self.here;
        let condition = self.expr(condition);
        let inside = self.graph.control(Some((Control::Branch, stmt.origin)), [condition]);
        let values = self.variables.values.clone();
        self.breaks.extend((choice == Choice::Switch).then(Vec::new));
        let mut ends = Ends::NONE;
        let mut paths = Vec::new();
        let mut exits = Vec::new();
        for arm in arms {
            self.here = inside;
            self.variables.values.clone_from(&values);
            let arm = self.block(arm);
            ends = ends.or(arm);
            exits.push(self.here);
            paths.extend(arm.next.then(|| self.variables.values.clone()));
        }
        if choice == Choice::Switch {
            paths.extend(self.breaks.pop().into_iter().flatten());
            ends = Ends { next: ends.next | ends.breaks, breaks: false, ..ends };
        }
        self.merge(paths);
        let after = Some((Control::Jump, stmt.origin));
        self.here = if ends == Ends::NEXT { before } else { self.graph.control(after, exits) };
        ends
    }

    fn repeat(&mut self, repeat: &Loop, origin: Origin) -> Ends {
        let outer = self.variables.values.len();
        self.statements(&repeat.init);
        let before = self.here;
        let top = self.graph.node([before]);
        self.here = top;
        for value in &mut self.variables.values {
            *value = self.graph.node([*value]);
        }
        let at_top = self.variables.values.clone();
        self.breaks.push(Vec::new());
        self.continues.push(Vec::new());
        let always = |id: &ExprId| self.function.as_literal(*id) == Some(Literal::Bool(true));
        self.exit_test(repeat.condition.filter(|id| !always(id)), origin);
        let ends = self.block(&repeat.body);
        let mut paths = self.continues.pop().unwrap_or_default();
        paths.extend(ends.next.then(|| self.variables.values.clone()));
        if !paths.is_empty() {
            self.merge(paths);
            self.statements(&repeat.update);
            self.exit_test(repeat.repeat_if, origin);
            self.graph.link(top, self.here);
            for (first, last) in at_top.iter().zip(&self.variables.values) {
                self.graph.link(*first, *last);
            }
        }
        self.variables.values.truncate(outer);
        let exits = self.breaks.pop().unwrap_or_default();
        let next = !exits.is_empty();
        self.merge(exits);
        if !ends.returns {
            self.here = before;
        }
        Ends { next, returns: ends.returns, ..Ends::NONE }
    }

    fn exit_test(&mut self, condition: Option<ExprId>, origin: Origin) {
        if let Some(condition) = condition {
            let condition = self.expr(condition);
            self.here = self.graph.control(Some((Control::Loop, origin)), [condition]);
            self.breaks
                .last_mut()
                .into_iter()
                .for_each(|all| all.push(self.variables.values.clone()));
        }
    }

    /// The node of a value. Every value depends on the control flow that computes it.
    fn expr(&mut self, id: ExprId) -> Node {
        let Expr { kind, origin, .. } = &self.function[id];
        with_stack(|| match kind {
            ExprKind::Local(local) => {
                let value = self.variables.get(*local).unwrap_or(self.here);
                self.graph.join(self.here, value)
            }
            ExprKind::Global(global) => {
                let source = match global.kind {
                    GlobalKind::Private(_) => Source::ModuleVariable,
                    GlobalKind::Workgroup { .. } => Source::WorkgroupVariable,
                    GlobalKind::Storage
                        if self.stage.writable.binary_search(&global.id).is_ok() =>
                    {
                        Source::WritableStorage
                    }
                    _ => return self.here,
                };
                self.graph.source(source(global.source_name.clone()))
            }
            ExprKind::Binary(op, left, right) if op.short_circuits() => {
                let before = self.here;
                let left = self.expr(*left);
                self.here = self.graph.control(Some((Control::ShortCircuit, *origin)), [left]);
                let right = self.expr(*right);
                self.here = before;
                // Naming `left` too keeps the operator out of messages about the value.
                self.graph.node([left, right])
            }
            ExprKind::Builtin(builtin, args) => self.builtin(*builtin, args, *origin),
            ExprKind::Call(callee, args) => self.call(callee, args),
            _ => {
                let mut operands = Args::new();
                kind.for_each_operand(|operand| operands.push(*operand));
                self.all(&operands)
            }
        })
    }

    fn all(&mut self, operands: &[ExprId]) -> Node {
        operands.iter().fold(self.here, |all, operand| {
            let operand = self.expr(*operand);
            self.graph.join(all, operand)
        })
    }

    fn builtin(&mut self, builtin: Builtin, args: &[ExprId], origin: Origin) -> Node {
        let operands = match builtin {
            // These take an address, whatever is stored there.
            Builtin::ArrayLength | Builtin::WorkgroupUniformLoad => {
                self.all(&self.function.indices(args[0]))
            }
            // Of their operands, only the step must be the same for all.
            Builtin::SubgroupShuffleDown
            | Builtin::SubgroupShuffleUp
            | Builtin::SubgroupShuffleXor => {
                self.expr(args[0]);
                let step = self.all(&args[1..]);
                self.needs.push((step, Need { builtin, origin }, None));
                return self.graph.source(Source::ResultOf(builtin));
            }
            _ => self.all(args),
        };
        let effect = builtin.effect();
        let need = Need { builtin, origin };
        if effect.contains(Effect::BARRIER) {
            self.needs.push((operands, need, None));
        } else if effect.intersects(Effect::DERIVATIVES | Effect::SUBGROUP) {
            self.needs.push((self.here, need, None));
        }
        let loads_shared = builtin == Builtin::TextureLoad
            && matches!(
                self.function[args[0]].ty,
                Type::Texture(TextureType {
                    class: TextureClass::Storage(_, TexelAccess::ReadWrite),
                    ..
                })
            );
        if loads_shared
            || effect.intersects(Effect::DERIVATIVES | Effect::ATOMICS | Effect::SUBGROUP)
        {
            return self.graph.source(Source::ResultOf(builtin));
        }
        operands
    }

    fn call(&mut self, callee: &Signature, args: &[ExprId]) -> Node {
        let mut inputs = vec![self.here];
        inputs.extend(args.iter().map(|arg| self.expr(*arg)));
        let callees = &self.stage.callees;
        let (_, contract) = &callees[callees.partition_point(|(id, _)| *id < callee.id)];
        self.needs
            .extend(contract.needs.iter().map(|(input, need, via)| (inputs[*input], *need, *via)));
        let result = self.output(&contract.outputs[0], &inputs);
        for ((param, arg), output) in callee.params.iter().zip(args).zip(&contract.outputs[1..]) {
            if param.passing == Passing::Write {
                let value = self.output(output, &inputs);
                self.store(*arg, value);
            }
        }
        result
    }

    fn output(&mut self, dependence: &Dependence, inputs: &[Node]) -> Node {
        let source = dependence.source.clone().map(|source| self.graph.source(source));
        let used = dependence.inputs.iter().map(|input| inputs[*input]);
        self.graph.node(used.chain(source).chain([self.here]))
    }
}
