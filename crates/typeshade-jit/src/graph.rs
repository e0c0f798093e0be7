//! Builds a [`Unit`]: numbers its values, and turns variables into the parameters of labels.

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;
use typeshade_ir::eval::{Machine, Primitive};
use typeshade_ir::{Literal, Scalar, with_stack};

use crate::ssa::*;

/// A variable of one lane.
pub(crate) type Var = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Pure(Def, Scalar),
    /// A word as of one version of its memory.
    Word(Memory, u32, Val, u32),
    /// An index that has been checked against a length.
    Checked(Val, Val),
}

/// What undoes the writes of a variable.
struct Write {
    var: Var,
    old: Val,
    old_trail_end: usize,
}

/// The most words near one offset whose values are carried past a store.
const RECENT_WORDS: usize = 32;

/// The state at the start of a block or an arm.
#[derive(Clone, Copy)]
struct Mark {
    vars: usize,
    trail: usize,
    outer_floor: usize,
    lanes: usize,
    keys: usize,
}

/// A block whose end is not reached yet.
struct Open {
    mark: Mark,
    /// For each jump to it, the outer variables that have changed since its start.
    changes: Vec<FxHashMap<Var, Val>>,
}

/// What is remembered of the contents of one memory.
#[derive(Default)]
struct Contents {
    /// Changes whenever the memory may have.
    version: u32,
    /// The offset of the latest access, and the words near it that were touched.
    recent: Option<(Val, Vec<u32>)>,
}

pub(crate) struct Graph {
    pub(crate) unit: Unit,
    /// Whether control can get to the next node.
    pub(crate) reachable: bool,
    vars: Vec<Val>,
    /// The first write of each variable since each mark that is still to be rewound.
    trail: Vec<Write>,
    /// For each variable, the length of the trail just after its latest entry; or 0.
    trail_ends: Vec<usize>,
    /// The length of the trail at the latest mark.
    floor: usize,
    open: ArenaMap<Label, Open>,
    known: FxHashMap<Key, Val>,
    /// The keys of `known` that hold only until their arm or block ends.
    scoped: Vec<Key>,
    contents: FxHashMap<Memory, Contents>,
}

impl Machine for Graph {
    type Lane = Val;

    fn constant(&mut self, literal: Literal) -> Val {
        // Only memory holds a narrow lane as it is.
        let literal = literal.wide();
        self.pure(Def::Constant(literal), literal.scalar())
    }

    fn scalar(&self, lane: Val) -> Scalar {
        self.unit.lanes[lane].scalar
    }

    fn apply(&mut self, op: Primitive, operands: &[Val]) -> Val {
        self.simplify(op, operands).unwrap_or_else(|| {
            let typed = operands[usize::from(op == Primitive::Select)];
            self.pure(Def::Op(op, operands.into()), op.result(self.scalar(typed)))
        })
    }
}

impl Structure for Graph {
    fn graph(&mut self) -> &mut Graph {
        self
    }
}

impl Graph {
    pub(crate) fn new(speculation: usize, drops_stores: bool) -> Graph {
        Graph {
            unit: Unit { speculation, drops_stores, ..Unit::default() },
            reachable: true,
            vars: Vec::new(),
            trail: Vec::new(),
            trail_ends: Vec::new(),
            floor: 0,
            open: ArenaMap::default(),
            known: FxHashMap::default(),
            scoped: Vec::new(),
            contents: FxHashMap::default(),
        }
    }

    pub(crate) fn push(&mut self, node: Node) {
        if self.reachable {
            self.unit.body.push(node);
        }
    }

    pub(crate) fn pure(&mut self, def: Def, scalar: Scalar) -> Val {
        let key = Key::Pure(def.clone(), scalar);
        if let Some(val) = self.known.get(&key) {
            return *val;
        }
        let floats = matches!(def, Def::Constant(_) | Def::Input(_));
        let val = self.unit.lanes.alloc(Lane { def, scalar });
        if floats {
            self.known.insert(key, val);
        } else {
            self.push(Node::Pure(val));
            self.remember(key, val);
        }
        val
    }

    fn remember(&mut self, key: Key, val: Val) {
        if self.reachable {
            self.known.insert(key.clone(), val);
            self.scoped.push(key);
        }
    }

    pub(crate) fn word(&mut self, word: u32) -> Val {
        self.constant(Literal::U32(word))
    }

    pub(crate) fn input(&mut self, input: Input) -> Val {
        self.pure(Def::Input(input), Scalar::U32)
    }

    /// A value that the next node gives.
    pub(crate) fn output(&mut self, scalar: Scalar) -> Val {
        self.unit.lanes.alloc(Lane { def: Def::Output, scalar })
    }

    /// Declares consecutive variables, and gives the first.
    pub(crate) fn declare(&mut self, values: &[Val]) -> Var {
        self.vars.extend_from_slice(values);
        self.trail_ends.resize(self.vars.len(), 0);
        self.vars.len() - values.len()
    }

    pub(crate) fn get(&self, var: Var) -> Val {
        self.vars[var]
    }

    pub(crate) fn set(&mut self, var: Var, val: Val) {
        let old = std::mem::replace(&mut self.vars[var], val);
        // A jump reads the trail, so one entry for each write would make many jumps quadratic.
        if self.trail_ends[var] <= self.floor {
            self.trail.push(Write { var, old, old_trail_end: self.trail_ends[var] });
            self.trail_ends[var] = self.trail.len();
        }
    }

    /// Checks an index, unless it is known to pass.
    pub(crate) fn check(&mut self, check: Check) {
        let key = Key::Checked(check.index, check.length);
        let fixed = self.unit.bits(check.index).zip(self.unit.bits(check.length));
        if !self.known.contains_key(&key) && fixed.is_none_or(|(index, length)| index >= length) {
            self.remember(key, check.index);
            self.push(Node::Check(check));
        }
    }

    /// Reads 32-bit words, unless their values are at hand.
    pub(crate) fn load(
        &mut self,
        memory: Memory,
        offset: Val,
        words: &[(u32, Scalar)],
    ) -> Vec<Val> {
        let version = self.touch(memory, offset, words.iter().map(|word| word.0));
        let mut missing = Vec::new();
        let mut read = |&(word, scalar): &(u32, Scalar)| {
            let key = Key::Word(memory, version, offset, word);
            if let Some(val) = self.known.get(&key).copied() {
                return self.apply(Primitive::Bitcast(scalar), &[val]);
            }
            let val = self.output(scalar);
            self.remember(key, val);
            missing.push((word, val));
            val
        };
        let values = words.iter().map(&mut read).collect();
        if !missing.is_empty() {
            self.push(Node::Load(Access { memory, offset, narrow: None, words: missing }));
        }
        values
    }

    /// Reads some consecutive `u32` words past an offset.
    pub(crate) fn load_words(
        &mut self,
        memory: Memory,
        offset: Val,
        words: std::ops::Range<usize>,
    ) -> typeshade_ir::eval::Lanes<Val> {
        self.load(memory, offset, &Vec::from_iter(words.map(|word| (word as u32, Scalar::U32))))
            .into()
    }

    /// Writes words if a condition holds.
    pub(crate) fn store_if(&mut self, condition: Val, access: Access) {
        let fails = self.apply(Primitive::Not, &[condition]);
        self.block(|graph, end| {
            graph.exit_if(fails, end, |_| {});
            graph.store(access);
        });
    }

    /// Writes words. If the store is sure to happen, later loads take the values from here.
    pub(crate) fn store(&mut self, access: Access) {
        let Access { memory, offset, .. } = access;
        let certain = memory == Memory::Private || !self.unit.drops_stores;
        let before = self.touch(memory, offset, access.words.iter().map(|word| word.0));
        let contents = self.contents.entry(memory).or_default();
        contents.version += 1;
        for word in contents
            .recent
            .iter()
            .flat_map(|recent| recent.1.clone())
            .filter(|_| certain)
            .collect::<Vec<_>>()
        {
            let stored = access.words.iter().find(|stored| stored.0 == word).map(|stored| stored.1);
            if let Some(val) =
                stored.or_else(|| self.known.get(&Key::Word(memory, before, offset, word)).copied())
            {
                self.remember(Key::Word(memory, before + 1, offset, word), val);
            }
        }
        self.push(Node::Store(access));
    }

    /// Reads so many bytes of a buffer, at an offset in bytes, into the low end of a word.
    pub(crate) fn load_bytes(&mut self, memory: Memory, offset: Val, size: u32) -> Val {
        let bits = self.output(Scalar::U32);
        self.push(Node::Load(Access {
            memory,
            offset,
            narrow: Some(size),
            words: vec![(0, bits)],
        }));
        bits
    }

    /// Writes the low bytes of a word to a buffer. They are no part of any word that is remembered.
    pub(crate) fn store_bytes(&mut self, memory: Memory, offset: Val, size: u32, bits: Val) {
        self.push(Node::Store(Access {
            memory,
            offset,
            narrow: Some(size),
            words: vec![(0, bits)],
        }));
    }

    /// Notes an access, and gives the memory's version.
    fn touch(&mut self, memory: Memory, offset: Val, words: impl Iterator<Item = u32>) -> u32 {
        let contents = self.contents.entry(memory).or_default();
        contents
            .recent
            .take_if(|(latest, touched)| *latest != offset || touched.len() > RECENT_WORDS);
        let (_, touched) = contents.recent.get_or_insert((offset, Vec::new()));
        touched.extend(words);
        touched.sort_unstable();
        touched.dedup();
        contents.version
    }

    /// Forgets what every memory holds.
    pub(crate) fn forget_memory(&mut self) {
        self.contents.values_mut().for_each(|contents| contents.version += 1);
    }

    fn mark(&mut self) -> Mark {
        Mark {
            vars: self.vars.len(),
            trail: self.trail.len(),
            outer_floor: std::mem::replace(&mut self.floor, self.trail.len()),
            lanes: self.unit.lanes.len(),
            keys: self.scoped.len(),
        }
    }

    fn rewind_vars(&mut self, mark: Mark) {
        for Write { var, old, old_trail_end } in self.trail.drain(mark.trail..).rev() {
            self.vars[var] = old;
            self.trail_ends[var] = old_trail_end;
        }
        self.floor = mark.outer_floor;
    }

    fn rewind_keys(&mut self, mark: Mark) {
        for key in self.scoped.drain(mark.keys..) {
            self.known.remove(&key);
        }
    }

    fn edge(&mut self, label: Label, args: Vec<Val>) -> Jump {
        let jump = self.unit.edges.alloc(Edge { label, args });
        self.unit.labels[label].jumps.push(jump);
        jump
    }

    /// Goes to the end of an enclosing block.
    pub(crate) fn jump(&mut self, label: Label) {
        if !self.reachable {
            return;
        }
        let open = &mut self.open[label];
        let written = self.trail[open.mark.trail..].iter().map(|write| write.var);
        let outer = written.filter(|var| *var < open.mark.vars);
        open.changes.push(outer.map(|var| (var, self.vars[var])).collect());
        let jump = self.edge(label, Vec::new());
        self.push(Node::Jump(jump));
        self.reachable = false;
    }

    fn add_param(&mut self, label: Label, scalar: Scalar) -> Val {
        let def = Def::Param(label, self.unit.labels[label].params.len() as u32);
        let param = self.unit.lanes.alloc(Lane { def, scalar });
        self.unit.labels[label].params.push(param);
        param
    }

    fn close_block(&mut self, label: Label, body: Vec<Node>) {
        let Open { mark, changes } = self.open.remove(label).expect("the block is open");
        self.rewind_vars(mark);
        let mut vars: Vec<_> = changes.iter().flat_map(|changed| changed.keys().copied()).collect();
        vars.sort_unstable();
        vars.dedup();
        let arriving = |graph: &Graph, var: Var| -> Vec<Val> {
            let value =
                |changed: &FxHashMap<Var, Val>| *changed.get(&var).unwrap_or(&graph.vars[var]);
            changes.iter().map(|changed| graph.unit.unaliased(value(changed))).collect()
        };
        self.reachable = !changes.is_empty();
        if let Some(conditions) = self.straightened(label, &body, vars.len()) {
            self.splice(body);
            for var in vars {
                let mut values = arriving(self, var);
                let last = values.pop().expect("a straight block reaches its end");
                let pick = |rest, (condition, val): (&Val, Val)| {
                    self.apply(Primitive::Select, &[*condition, val, rest])
                };
                let merged = conditions.iter().zip(values).rev().fold(last, pick);
                self.set(var, merged);
            }
            return;
        }
        self.rewind_keys(mark);
        self.unit.body.push(Node::Block(label, body));
        for var in vars {
            let values = arriving(self, var);
            // Lanes may leave at different times, so a value from inside always goes by a parameter.
            let from_outside = (values[0].into_raw().into_u32() as usize) < mark.lanes
                || self.unit.constant(values[0]).is_some();
            let merged = if from_outside && values.iter().all(|val| *val == values[0]) {
                values[0]
            } else {
                for (jump, val) in self.unit.labels[label].jumps.iter().zip(&values) {
                    self.unit.edges[*jump].args.push(*val);
                }
                self.add_param(label, self.scalar(values[0]))
            };
            self.set(var, merged);
        }
    }

    /// If a block can do without its label, the conditions of its early jumps. Either it has none,
    /// or so little happens after the first that all of it may as well run.
    fn straightened(&self, label: Label, body: &[Node], vars: usize) -> Option<Vec<Val>> {
        let ends = |nodes: &[Node]| matches!(nodes.last(), Some(Node::Jump(jump)) if self.unit.edges[*jump].label == label);
        let early = self.unit.labels[label].jumps.len().checked_sub(1).filter(|_| ends(body))?;
        let mut conditions = Vec::new();
        let mut work = vars * early;
        for node in body[..body.len() - 1].iter().rev() {
            match node {
                _ if conditions.len() == early => break,
                Node::If(condition, arm) if ends(arm) => {
                    conditions.push(*condition);
                    work += arm[..arm.len() - 1]
                        .iter()
                        .map(|node| self.speculative_cost(node))
                        .sum::<Option<usize>>()?;
                }
                _ => work += self.speculative_cost(node)?,
            }
        }
        conditions.reverse();
        (conditions.len() == early && work <= self.unit.speculation).then_some(conditions)
    }

    /// The cost of a node that can run when it need not.
    fn speculative_cost(&self, node: &Node) -> Option<usize> {
        let Node::Pure(val) = node else { return None };
        match &self.unit.lanes[*val] {
            Lane { def: Def::Op(Primitive::Routine(_), _), .. } => None,
            Lane { def: Def::Op(Primitive::Divide | Primitive::Sqrt, _), scalar } => {
                scalar.is_float().then_some(4)
            }
            _ => Some(1),
        }
    }

    /// Appends the nodes of a straightened block.
    fn splice(&mut self, mut body: Vec<Node>) {
        let Some(Node::Jump(last)) = body.pop() else { return };
        let label = self.unit.edges[last].label;
        if self.unit.labels[label].jumps.len() == 1 {
            return self.unit.body.append(&mut body);
        }
        for node in body {
            match node {
                Node::If(_, mut arm) if matches!(arm.last(), Some(Node::Jump(jump)) if self.unit.edges[*jump].label == label) =>
                {
                    arm.pop();
                    self.unit.body.append(&mut arm);
                }
                _ => self.unit.body.push(node),
            }
        }
    }
}

/// Structured control flow, for whatever holds a [`Graph`].
pub(crate) trait Structure: Sized {
    fn graph(&mut self) -> &mut Graph;

    fn nested(&mut self, build: impl FnOnce(&mut Self)) -> Vec<Node> {
        let outer = std::mem::take(&mut self.graph().unit.body);
        with_stack(|| build(self));
        std::mem::replace(&mut self.graph().unit.body, outer)
    }

    /// A block, whose end its body may jump to or fall to.
    fn block(&mut self, build: impl FnOnce(&mut Self, Label)) {
        let graph = self.graph();
        if !graph.reachable {
            return;
        }
        let label = graph.unit.labels.alloc(Target::default());
        let mark = graph.mark();
        graph.open.insert(label, Open { mark, changes: Vec::new() });
        let body = self.nested(|this| {
            build(this, label);
            this.graph().jump(label);
        });
        self.graph().close_block(label, body);
    }

    /// If a condition holds, runs an arm and then jumps to a label.
    fn exit_if(&mut self, condition: Val, label: Label, build: impl FnOnce(&mut Self)) {
        self.arm(condition, |this| {
            build(this);
            this.graph().jump(label);
        });
    }

    /// If a condition holds, runs an arm that ends with a jump.
    fn arm(&mut self, condition: Val, arm: impl FnOnce(&mut Self)) {
        let graph = self.graph();
        let decided = graph.unit.bits(condition);
        if !graph.reachable || decided == Some(0) {
            return;
        }
        if decided.is_some() {
            return arm(self);
        }
        let mark = self.graph().mark();
        let body = self.nested(arm);
        let graph = self.graph();
        graph.rewind_vars(mark);
        graph.rewind_keys(mark);
        graph.reachable = true;
        graph.push(Node::If(condition, body));
    }

    /// Repeats a body, which may write the given variables, until it jumps out. Gives the loop's
    /// label, if control gets to it.
    fn repeat(&mut self, written: &[Var], build: impl FnOnce(&mut Self)) -> Option<Label> {
        let graph = self.graph();
        if !graph.reachable {
            return None;
        }
        let label = graph.unit.labels.alloc(Target::default());
        let current = |graph: &Graph| -> Vec<Val> {
            written.iter().map(|var| graph.unit.unaliased(graph.get(*var))).collect()
        };
        let firsts = current(graph);
        let entry = graph.edge(label, firsts.clone());
        for (var, first) in written.iter().zip(&firsts) {
            let param = graph.add_param(label, graph.scalar(*first));
            graph.set(*var, param);
        }
        graph.forget_memory();
        let body = self.nested(|this| {
            build(this);
            let graph = this.graph();
            if graph.reachable {
                let lasts = current(graph);
                for ((param, first), last) in
                    graph.unit.labels[label].params.iter().zip(&firsts).zip(&lasts)
                {
                    if last == param {
                        graph.unit.lanes[*param].def = Def::Alias(*first);
                    }
                }
                let again = graph.edge(label, lasts);
                graph.push(Node::Jump(again));
            }
        });
        let graph = self.graph();
        graph.unit.labels[label].is_brief = graph.is_brief(label, &body) == Some(true);
        graph.unit.body.push(Node::Loop(entry, body));
        graph.reachable = false;
        Some(label)
    }
}
