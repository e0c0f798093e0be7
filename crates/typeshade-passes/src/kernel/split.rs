//! Rule 8.22: a kernel function becomes serial steps and parallel loops.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::arrange::{Arranged, HostLoop, Node, arrange};
use super::claims::LIBRARY;
use super::fuel;
use super::inline::Exits;
use super::lists::{self, Lengths};
use super::plan::*;
use super::scope::Scope;
use super::survey::{Survey, Use, Variable};

/// Splits a kernel function of a module.
pub fn split(module: &Module, function: &Function) -> Kernel {
    let Arranged { function, nodes, .. } = arrange(module, function);
    let mut splitter = Splitter::new(Scope { module, function: &function });
    splitter.nodes(nodes);
    splitter.flush();
    splitter.finish()
}

/// Where a `break` goes, and for a loop where a `continue` does.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub end: Label,
    pub update: Option<Label>,
}

/// Something that lives in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Held {
    Value(Variable),
    Length(Variable),
    Capacity(Variable),
}

impl Held {
    pub fn variable(self) -> Variable {
        let (Held::Value(variable) | Held::Length(variable) | Held::Capacity(variable)) = self;
        variable
    }
}

pub(super) struct Splitter<'a> {
    pub scope: Scope<'a>,
    pub kernel: Kernel,
    registers: FxHashMap<Held, Register>,
    /// The memory of each variable that is one, and the global that stands for it.
    memories: FxHashMap<Variable, (usize, Arc<Global>)>,
    /// What the whole function does.
    whole: Survey,
    /// The array that it makes and returns.
    returned: Option<LocalId>,
    /// The routines that push, with the lengths of their lists.
    pub pushing: Vec<(FuncId, Lengths)>,
    /// The statements that the next serial step starts with.
    pub pending: Block,
    /// The statements on the host that a jump can leave, innermost last.
    pub targets: Vec<Target>,
}

impl<'a> Splitter<'a> {
    fn new(scope: Scope<'a>) -> Splitter<'a> {
        let Scope { module, function } = scope;
        let mut callees = module.restricted_to([function.id()]);
        callees.functions.retain(|_, callee| !callee.is_kernel());
        callees.exports.clear();
        let kernel = Kernel {
            module: callees,
            registers: vec![None; RESULT + 1],
            parameters: Vec::new(),
            memories: Vec::new(),
            bound: FxHashMap::default(),
            steps: Vec::new(),
            labels: Vec::new(),
            loops: Vec::new(),
            made_result: None,
            workgroup_size: match function.role {
                Role::Kernel { workgroup_size } => workgroup_size,
                _ => None,
            },
        };
        let whole = Survey::of_block(function, &function.body);
        let registers = FxHashMap::default();
        let memories = FxHashMap::default();
        let mut splitter = Splitter {
            scope,
            kernel,
            registers,
            memories,
            whole,
            returned: Exits::of(function).array,
            pushing: Vec::new(),
            pending: Block::new(),
            targets: Vec::new(),
        };
        for (position, param) in function.params.iter().enumerate() {
            let variable = Variable::Local(*param);
            let register = scope.is_own(variable).then(|| splitter.register(Held::Value(variable)));
            splitter.kernel.parameters.push(register);
            if register.is_none() {
                splitter.lend(variable, Source::Parameter(position));
            }
        }
        for Declared { global, .. } in module.globals_reached(function) {
            let variable = Variable::Global(global.id);
            match &global.kind {
                GlobalKind::Private(first) if splitter.is_threaded(variable) => {
                    let register = splitter.register(Held::Value(variable));
                    let first = first.clone().unwrap_or_else(|| Value::zero(&global.ty));
                    splitter.kernel.registers[register] = Some(first);
                }
                _ if global.is_resource() => {
                    splitter.lend(variable, Source::Binding(global.id));
                }
                _ => {}
            }
        }
        splitter
    }

    fn finish(mut self) -> Kernel {
        let called =
            self.kernel.module.functions.values().flat_map(|function| function.exprs.values());
        let routines = called.filter_map(|expr| match &expr.kind {
            ExprKind::Call(callee, _) if !self.kernel.module.functions.contains_key(&callee.id) => {
                Some(callee.id)
            }
            _ => None,
        });
        let routines: Vec<_> = routines.collect();
        if !routines.is_empty() {
            for routine in LIBRARY.reachable(routines).into_iter().rev() {
                self.kernel.module.functions.shift_insert(0, routine.id(), routine.clone());
            }
        }
        let mut module = crate::desugar(&self.kernel.module);
        for (routine, lengths) in &self.pushing {
            // It goes back in after the copies of its callees.
            let Some(function) = module.functions.shift_remove(routine) else { continue };
            let function = lists::count_by(&mut module, &function, lengths);
            module.insert(function);
        }
        for step in &mut self.kernel.steps {
            if let Step::Parallel(step) = step
                && let Some(Guess { trial, gave_up: Some(flag), .. }) = &mut step.guess
                && let Some((view, _)) =
                    self.kernel.bound.iter().find(|(_, memory)| *memory == flag)
            {
                let view = module.globals[view].global.clone();
                *trial = fuel::limit(&mut module, *trial, &view);
                module = crate::desugar(&module);
            }
        }
        self.kernel.module = module;
        self.kernel
    }

    /// Whether a variable's value passes from step to step. A module variable that the function
    /// never writes need not, because every job starts it afresh.
    pub fn is_threaded(&self, variable: Variable) -> bool {
        self.scope.is_own(variable)
            && (matches!(variable, Variable::Local(_)) || self.whole.written.contains(&variable))
    }

    pub fn new_register(&mut self) -> Register {
        self.kernel.registers.push(None);
        self.kernel.registers.len() - 1
    }

    pub fn register(&mut self, held: Held) -> Register {
        if let Some(known) = self.registers.get(&held) {
            return *known;
        }
        let register = self.new_register();
        self.registers.insert(held, register);
        register
    }

    pub fn describe(&self, held: Held) -> (Name, Type) {
        match held {
            Held::Value(variable) => (self.scope.name(variable), self.scope.ty(variable).clone()),
            Held::Length(array) => (format!("{}_length", self.scope.name(array)).into(), Type::U32),
            Held::Capacity(list) => {
                (format!("{}_capacity", self.scope.name(list)).into(), Type::U32)
            }
        }
    }

    pub fn memory(&self, variable: Variable) -> Option<&(usize, Arc<Global>)> {
        self.memories.get(&variable)
    }

    /// The registers that surveyed statements need.
    pub fn imports(&self, survey: &Survey) -> Vec<Held> {
        let held = survey.accesses.iter().filter_map(|access| match access.kind {
            Use::Measure | Use::Push if !self.scope.is_own(access.variable) => {
                let length = Held::Length(access.variable);
                self.registers.contains_key(&length).then_some(length)
            }
            _ => self.is_threaded(access.variable).then_some(Held::Value(access.variable)),
        });
        let mut held: Vec<Held> = held.collect::<indexmap::IndexSet<_>>().into_iter().collect();
        // A callee's globals come in no fixed order, so all globals take the module's.
        held.sort_by_key(|held| match held.variable() {
            Variable::Local(_) => None,
            Variable::Global(id) => self.scope.module.globals.get_index_of(&id),
        });
        held
    }

    /// Adds a memory.
    pub fn add_memory(&mut self, name: Name, ty: Type, source: Source) -> usize {
        let memory = Memory { name, ty, source, length: None, written: false, capacity: None };
        self.kernel.memories.push(memory);
        self.kernel.memories.len() - 1
    }

    /// Declares a new global that stands for a memory.
    pub fn view(
        &mut self,
        memory: usize,
        ty: Type,
        kind: GlobalKind,
        writable: bool,
    ) -> Arc<Global> {
        let name = self.kernel.memories[memory].name.clone();
        let id = GlobalId::generated((self.scope.function.id(), self.kernel.bound.len()));
        let origin = self.scope.function.origin;
        let spelled = name.replace('.', "_").into();
        let global = Arc::new(Global { id, name: spelled, source_name: name, ty, kind, origin });
        let module = &mut self.kernel.module;
        module.declare(global.clone(), Some(module.next_slot()), writable);
        self.kernel.bound.insert(id, memory);
        global
    }

    /// Makes a variable a memory for the whole call.
    fn lend(&mut self, variable: Variable, source: Source) -> usize {
        let ty = self.scope.ty(variable).clone();
        let memory = self.add_memory(self.scope.name(variable), ty.clone(), source);
        let written = self.whole.written.contains(&variable);
        let is_list = self.whole.pushed.contains(&variable);
        let capacity = is_list.then(|| self.register(Held::Capacity(variable)));
        let is_unsized = ty.contents().contains(Contents::UNSIZED);
        let length = is_unsized.then(|| self.register(Held::Length(variable)));
        let entry = &mut self.kernel.memories[memory];
        entry.length = length;
        entry.written = written;
        entry.capacity = capacity;
        let global = match variable {
            Variable::Global(id) => {
                self.kernel.bound.insert(id, memory);
                self.scope.global(id).clone()
            }
            Variable::Local(_) if ty.contents().contains(Contents::HANDLE) => {
                self.view(memory, ty, GlobalKind::Handle, false)
            }
            Variable::Local(_) => self.view(memory, ty, GlobalKind::Storage, written),
        };
        self.memories.insert(variable, (memory, global));
        memory
    }

    fn nodes(&mut self, nodes: Vec<Node>) {
        with_stack(|| nodes.into_iter().for_each(|node| self.node(node)));
    }

    fn node(&mut self, node: Node) {
        match node {
            Node::Plain(stmt) => self.pending.push(stmt),
            Node::SerialLoop(origin) => {
                self.kernel.loops.push(LoopVerdict { origin, step: None, is_generated: false })
            }
            Node::Make(array, length) => self.make(array, length),
            Node::Parallel(candidate) => self.parallel(*candidate),
            Node::Sort { keys, list, .. } => {
                self.flush();
                let [keys, list] = [keys, list].map(|array| {
                    let variable = Variable::at_root(self.scope.function, array);
                    variable.and_then(|array| self.memory(array)).expect("it has no size").0
                });
                self.kernel.steps.push(Step::Sort { keys, list });
            }
            Node::If(test, then, otherwise) => {
                let holds = self.serial(&[], &[test])[0];
                let [other, end] = [(); 2].map(|()| self.new_label());
                self.kernel.steps.push(Step::JumpUnless(holds, other));
                self.nodes(then);
                self.jump(end);
                self.place(other);
                self.nodes(otherwise);
                self.place(end);
            }
            Node::Attempt { tried, after, written } => {
                let [otherwise, end] = [(); 2].map(|()| self.new_label());
                self.flush();
                let start = self.kernel.steps.len();
                self.kernel.steps.push(Step::Jump(otherwise));
                self.nodes(tried);
                self.kernel.steps[start] =
                    Step::Attempt { parallel: self.kernel.steps.len() - 1, otherwise };
                self.nodes(after);
                self.jump(end);
                self.place(otherwise);
                self.pending.push(written);
                self.place(end);
            }
            Node::Breakable(body) => {
                let end = self.new_label();
                self.flush();
                self.inside(Target { end, update: None }, body);
                self.place(end);
            }
            Node::Repeat(repeat) => {
                let HostLoop { body, update, in_order } = *repeat;
                let [start, next, end] = [(); 3].map(|()| self.new_label());
                self.place(start);
                if let Some(whole) = in_order {
                    let in_order = self.routine(&[whole], &[], &[]).0;
                    self.kernel.steps.push(Step::Trip { in_order, end });
                }
                let target = Target { end, update: Some(next) };
                self.inside(target, body);
                self.place(next);
                self.inside(target, update);
                self.jump(start);
                self.place(end);
            }
        }
    }

    fn inside(&mut self, target: Target, nodes: Vec<Node>) {
        self.targets.push(target);
        self.nodes(nodes);
        self.flush();
        self.targets.pop();
    }

    fn flush(&mut self) {
        if !self.pending.is_empty() {
            self.serial(&[], &[]);
        }
    }

    fn new_label(&mut self) -> Label {
        self.kernel.labels.push(0);
        self.kernel.labels.len() - 1
    }

    fn place(&mut self, label: Label) {
        self.flush();
        self.kernel.labels[label] = self.kernel.steps.len();
    }

    fn jump(&mut self, label: Label) {
        self.flush();
        self.kernel.steps.push(Step::Jump(label));
    }

    /// Makes one of the function's arrays. A callee's result may be made in two places.
    fn make(&mut self, local: LocalId, length: Option<ExprId>) {
        let length = match length {
            Some(length) => self.serial(&[], &[length]).pop(),
            None => {
                self.flush();
                None
            }
        };
        let array = Variable::Local(local);
        let known = self.memory(array).map(|(memory, _)| *memory);
        let memory = known.unwrap_or_else(|| self.lend(array, Source::Made));
        if self.returned == Some(local) {
            self.kernel.made_result = Some(memory);
        }
        self.kernel.steps.push(Step::Make { memory, length });
    }
}
