//! Builds one function's graph by WGSL's rules, and sums it up for its callers.

use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

use super::graph::{Blame, Control, Graph, Node, Via};

/// A call of a builtin that needs uniformity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Need {
    pub builtin: Builtin,
    pub origin: Origin,
}

/// What a function asks of its callers and gives to them. Its *inputs* are the control flow at the
/// call and then each parameter.
pub(super) struct Summary {
    /// Which input each need depends on.
    needs: Vec<(usize, Need, Via)>,
    /// The result, and then what each parameter holds afterwards.
    outputs: Vec<Dependence>,
}

struct Dependence {
    inputs: Vec<usize>,
    source: Option<Name>,
}

/// The current value of each local that is in scope.
type Values = ArenaMap<LocalId, Node>;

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
    module: &'a Module,
    function: &'a Function,
    summaries: &'a FxHashMap<FuncId, Summary>,
    graph: Graph,
    /// The control flow at the current point.
    here: Node,
    values: Values,
    /// The values at each `break` of the enclosing statements, and at each `continue`.
    breaks: Vec<Vec<Values>>,
    continues: Vec<Vec<Values>>,
    outputs: Vec<Node>,
    needs: Vec<(Node, Need, Via)>,
}

/// Sums a function up, and reports the needs that fail whoever calls it.
pub(super) fn analyse(
    module: &Module,
    function: &Function,
    summaries: &FxHashMap<FuncId, Summary>,
    report: &mut impl FnMut(Need, Blame),
) -> Summary {
    let mut graph = Graph::default();
    let mut inputs: Vec<_> = (0..=function.params.len()).map(|_| graph.node([])).collect();
    let outputs = inputs.iter().map(|_| graph.node([])).collect();
    for input in function.entry().iter().flat_map(|entry| &entry.inputs).rev() {
        use BuiltinValue::{NumWorkgroups, WorkgroupId};
        let param = &function.signature.params[input.param as usize].name;
        let source = match (&input.io, input.field) {
            (Io::Builtin { value: WorkgroupId | NumWorkgroups, .. }, _) => continue,
            (Io::Builtin { value, .. }, None) => format!("`{param}`, the `{}`", value.name()),
            _ => format!("the input `{param}`"),
        };
        inputs[input.param as usize + 1] = graph.source(source);
    }
    let mut flow = Flow {
        module,
        function,
        summaries,
        graph,
        here: inputs[0],
        values: function.params.iter().copied().zip(inputs[1..].iter().copied()).collect(),
        breaks: Vec::new(),
        continues: Vec::new(),
        outputs,
        needs: Vec::new(),
    };
    if flow.block(&function.body).next {
        flow.leave();
    }

    let Flow { graph, outputs, needs, .. } = flow;
    let non_uniform = graph.non_uniform();
    let blame =
        |node| non_uniform.get(node).map(|(source, via)| Blame { source: source.clone(), via });
    let reach: Vec<_> = inputs.iter().map(|input| graph.depending_on(*input)).collect();
    let inputs_of =
        |node| (0..reach.len()).zip(&reach).filter_map(move |(at, r)| Some((at, r.get(node)?.1)));
    let (mut passed_on, mut seen) = (Vec::new(), FxHashSet::default());
    for (node, need, inner) in needs {
        match blame(node) {
            Some(blame) => report(need, Blame { via: blame.via.or(inner), ..blame }),
            None => passed_on.extend(
                inputs_of(node)
                    .filter(|(input, _)| seen.insert((*input, need)))
                    .map(|(input, via)| (input, need, via.or(inner))),
            ),
        }
    }
    let dependence = |node| Dependence {
        inputs: inputs_of(node).map(|(input, _)| input).collect(),
        source: blame(node).map(|blame| blame.source),
    };
    Summary { needs: passed_on, outputs: outputs.into_iter().map(dependence).collect() }
}

impl Flow<'_> {
    fn block(&mut self, block: &[Stmt]) -> Ends {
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
                self.values.insert(*local, value);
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
                return self.branch(*condition, [&then[..], otherwise].into_iter(), false, stmt);
            }
            StmtKind::Switch(selector, cases) => {
                let fallback = (!cases.iter().any(|case| case.default)).then_some(&[][..]);
                let arms = cases.iter().map(|case| &case.body[..]).chain(fallback);
                return self.branch(*selector, arms, true, stmt);
            }
            StmtKind::Loop(repeat) => return self.repeat(repeat, stmt.origin),
            StmtKind::Block(block) => return self.block(block),
            StmtKind::Break(_) => {
                self.breaks.last_mut().into_iter().for_each(|all| all.push(self.values.clone()));
                return Ends { breaks: true, ..Ends::NONE };
            }
            StmtKind::Continue(_) => {
                self.continues.last_mut().into_iter().for_each(|all| all.push(self.values.clone()));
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
            self.graph.link(*output, self.values[*param]);
        }
    }

    fn store(&mut self, place: ExprId, value: Node) {
        if let Some(Root::Local(local)) = self.function.root(place) {
            self.values.insert(local, value);
        }
    }

    /// The values where several paths meet. With no path, they no longer matter.
    fn merge(&mut self, paths: Vec<Values>) {
        let mut paths = paths.into_iter();
        let Some(first) = paths.next() else { return };
        self.values = first;
        for path in paths {
            for (local, value) in self.values.iter_mut() {
                *value = path.get(local).map_or(*value, |other| self.graph.join(*value, *other));
            }
        }
    }

    fn branch<'b>(
        &mut self,
        condition: ExprId,
        arms: impl Iterator<Item = &'b [Stmt]>,
        is_switch: bool,
        stmt: &Stmt,
    ) -> Ends {
        let (before, condition) = (self.here, self.expr(condition));
        let inside = self.graph.control(Some((Control::Branch, stmt.origin)), [condition]);
        let values = self.values.clone();
        self.breaks.extend(is_switch.then(Vec::new));
        let (mut ends, mut paths, mut exits) = (Ends::NONE, Vec::new(), Vec::new());
        for arm in arms {
            (self.here, self.values) = (inside, values.clone());
            let arm = self.block(arm);
            ends = ends.or(arm);
            exits.push(self.here);
            paths.extend(arm.next.then(|| self.values.clone()));
        }
        if is_switch {
            paths.extend(self.breaks.pop().into_iter().flatten());
            ends = Ends { next: ends.next | ends.breaks, breaks: false, ..ends };
        }
        self.merge(paths);
        let after = Some((Control::Jump, stmt.origin));
        self.here = if ends == Ends::NEXT { before } else { self.graph.control(after, exits) };
        ends
    }

    fn repeat(&mut self, repeat: &Loop, origin: Origin) -> Ends {
        self.block(&repeat.init);
        let before = self.here;
        let top = self.graph.node([before]);
        self.here = top;
        for (_, value) in self.values.iter_mut().filter(|(local, _)| self.function[*local].mutable)
        {
            *value = self.graph.node([*value]);
        }
        let at_top = self.values.clone();
        self.breaks.push(Vec::new());
        self.continues.push(Vec::new());
        let always = |id: &ExprId| self.function.as_literal(*id) == Some(Literal::Bool(true));
        self.exit_test(repeat.condition.filter(|id| !always(id)), origin);
        let ends = self.block(&repeat.body);
        let mut paths = self.continues.pop().unwrap_or_default();
        paths.extend(ends.next.then(|| self.values.clone()));
        if !paths.is_empty() {
            self.merge(paths);
            self.block(&repeat.update);
            self.exit_test(repeat.repeat_if, origin);
            self.graph.link(top, self.here);
            for (local, value) in at_top.iter().filter(|(local, _)| self.function[*local].mutable) {
                self.graph.link(*value, self.values[local]);
            }
        }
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
            self.breaks.last_mut().into_iter().for_each(|all| all.push(self.values.clone()));
        }
    }

    /// The node of a value. Every value depends on the control flow that computes it.
    fn expr(&mut self, id: ExprId) -> Node {
        let Expr { kind, origin, .. } = &self.function[id];
        with_stack(|| match kind {
            ExprKind::Local(local) => {
                let value = self.values.get(*local).copied().unwrap_or(self.here);
                self.graph.join(self.here, value)
            }
            ExprKind::Global(global) => {
                let space = match global.kind {
                    GlobalKind::Private(_) => "module variable",
                    GlobalKind::Workgroup { .. } => "workgroup variable",
                    GlobalKind::Storage if self.module.globals[&global.id].writable => {
                        "writable storage"
                    }
                    _ => return self.here,
                };
                self.graph.source(format!("the {space} `{}`", global.source_name))
            }
            ExprKind::Binary(op, left, right) if op.short_circuits() => {
                let (before, left) = (self.here, self.expr(*left));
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
            _ => self.all(args),
        };
        let (effect, need) = (builtin.effect(), Need { builtin, origin });
        if effect.contains(Effect::BARRIER) {
            self.needs.push((operands, need, None));
        } else if effect.contains(Effect::DERIVATIVES) {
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
        if loads_shared || effect.intersects(Effect::DERIVATIVES | Effect::ATOMICS) {
            return self.graph.source(format!("the result of `{}`", builtin.name()));
        }
        operands
    }

    fn call(&mut self, callee: &Signature, args: &[ExprId]) -> Node {
        let mut inputs = vec![self.here];
        inputs.extend(args.iter().map(|arg| self.expr(*arg)));
        let summary = &self.summaries[&callee.id];
        self.needs
            .extend(summary.needs.iter().map(|(input, need, via)| (inputs[*input], *need, *via)));
        let result = self.output(&summary.outputs[0], &inputs);
        for ((param, arg), output) in callee.params.iter().zip(args).zip(&summary.outputs[1..]) {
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
