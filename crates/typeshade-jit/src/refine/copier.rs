//! Builds a unit again, so that constants fold and equal values meet, and changes loops on the way.

use la_arena::ArenaMap;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use typeshade_ir::Literal;
use typeshade_ir::eval::Machine;

use super::Unrolling;
use super::counted::Counted;
use super::sum::Sums;
use crate::graph::{Graph, Structure, Var};
use crate::shape::Analysis;
use crate::ssa::*;

/// The most trips of a loop that is spelled out, and the most nodes that this may come to.
const SPELLED_TRIPS: u32 = 32;
const SPELLED_NODES: usize = 1200;
/// The most nodes that copies of loops may add to a unit.
const GROWTH: usize = 4000;

#[derive(Clone, Copy)]
pub(super) enum Loops {
    SpellOut,
    Tighten(Unrolling),
}

pub(super) struct Copier<'a> {
    pub from: &'a Unit,
    pub analysis: &'a Analysis,
    pub graph: Graph,
    /// Of the original's values.
    pub sums: Sums,
    /// The latest copy of each value.
    pub values: ArenaMap<Val, Val>,
    /// The nodes that are left out for now, by address.
    pub omitted: FxHashSet<*const Node>,
    /// The nodes that may still be added.
    pub room: usize,
    known: &'a [(Input, u32)],
    loops: Loops,
    /// For each label, the first variable of its parameters, and its copy unless it is a loop's.
    labels: ArenaMap<Label, (Var, Option<Label>)>,
}

impl Structure for Copier<'_> {
    fn graph(&mut self) -> &mut Graph {
        &mut self.graph
    }
}

impl<'a> Copier<'a> {
    /// Gives the copy, and whether any loop was changed.
    pub fn copy(
        from: &'a Unit,
        analysis: &'a Analysis,
        known: &'a [(Input, u32)],
        loops: Loops,
    ) -> (Unit, bool) {
        let mut copier = Copier {
            from,
            analysis,
            graph: Graph::new(from.speculation, from.drops_stores),
            sums: Sums::default(),
            values: ArenaMap::default(),
            omitted: FxHashSet::default(),
            room: GROWTH,
            known,
            loops,
            labels: ArenaMap::default(),
        };
        copier.nodes(&from.body);
        let unit = Unit { number: from.number, ..copier.graph.unit };
        (unit, copier.room < GROWTH)
    }

    pub fn val(&mut self, val: Val) -> Val {
        let val = self.from.unaliased(val);
        let Lane { def, scalar } = &self.from.lanes[val];
        match def {
            Def::Input(input)
                if let Some((_, bits)) = self.known.iter().find(|it| it.0 == *input) =>
            {
                self.graph.constant(Literal::from_bits(*scalar, (*bits).into()))
            }
            Def::Constant(_) | Def::Input(_) => self.graph.pure(def.clone(), *scalar),
            _ => self.values[val],
        }
    }

    fn vals(&mut self, vals: &[Val]) -> Vec<Val> {
        vals.iter().map(|val| self.val(*val)).collect()
    }

    /// Does what gives a value again, on other operands.
    pub fn compute(&mut self, val: Val, operands: &[Val]) -> Val {
        let Lane { def, scalar } = &self.from.lanes[val];
        let def = match def {
            Def::Op(op, _) => return self.graph.apply(*op, operands),
            Def::Join(_) => Def::Join([operands[0], operands[1]]),
            Def::Half(_, half) => Def::Half(operands[0], *half),
            _ => Def::All(operands[0]),
        };
        self.graph.pure(def, *scalar)
    }

    fn output(&mut self, val: Val) -> Val {
        let copy = self.graph.output(self.from.lanes[val].scalar);
        self.values.insert(val, copy);
        copy
    }

    pub fn nodes(&mut self, nodes: &'a [Node]) {
        for node in nodes {
            if self.graph.reachable
                && self.analysis.is_needed(node)
                && !self.omitted.contains(&std::ptr::from_ref(node))
            {
                self.node(node);
            }
        }
    }

    pub fn load(&mut self, access: &Access, offset: Val) {
        let copies = match access.narrow {
            Some(size) => vec![self.graph.load_bytes(access.memory, offset, size)],
            None => {
                let typed = |(word, val): &(u32, Val)| (*word, self.from.lanes[*val].scalar);
                self.graph.load(
                    access.memory,
                    offset,
                    &Vec::from_iter(access.words.iter().map(typed)),
                )
            }
        };
        access
            .words
            .iter()
            .zip(copies)
            .for_each(|(word, copy)| _ = self.values.insert(word.1, copy));
    }

    fn node(&mut self, node: &'a Node) {
        let copy = match node {
            Node::Pure(val) => {
                let operands = self.from.lanes[*val].def.operands().iter();
                let operands: SmallVec<[_; 3]> = operands.map(|val| self.val(*val)).collect();
                let copy = self.compute(*val, &operands);
                self.values.insert(*val, copy);
                return;
            }
            Node::Load(access) => {
                let offset = self.val(access.offset);
                return self.load(access, offset);
            }
            Node::Store(access) => {
                let words =
                    access.words.iter().map(|(word, val)| (*word, self.val(*val))).collect();
                let access = Access { offset: self.val(access.offset), words, ..*access };
                match access.narrow {
                    Some(_) => Node::Store(access),
                    None => return self.graph.store(access),
                }
            }
            Node::Atomic(access, builtin, operands) => {
                let words = vec![(access.words[0].0, self.output(access.words[0].1))];
                let access = Access { offset: self.val(access.offset), words, ..*access };
                Node::Atomic(access, *builtin, self.vals(operands))
            }
            Node::Check(Check { index, length, site }) => {
                let check =
                    Check { index: self.val(*index), length: self.val(*length), site: *site };
                return self.graph.check(check);
            }
            Node::Host(site, operands) => Node::Host(*site, self.vals(operands)),
            Node::Difference(difference, operand, result) => {
                Node::Difference(*difference, self.val(*operand), self.output(*result))
            }
            Node::Barrier(site) => Node::Barrier(*site),
            Node::Call(unit, waits) => Node::Call(*unit, *waits),
            Node::Discard => Node::Discard,
            Node::Return => Node::Return,
            Node::If(condition, body) => {
                let condition = self.val(*condition);
                return self.arm(condition, |this| this.nodes(body));
            }
            Node::Block(label, body) => {
                self.declare(*label);
                self.block(|this, copy| {
                    this.labels[*label].1 = Some(copy);
                    this.nodes(body);
                });
                return self.take_params(*label);
            }
            Node::Loop(entry, body) => return self.any_loop(*entry, body),
            Node::Jump(jump) => return self.jump(*jump),
            Node::Hope(_) | Node::Spend(_) => unreachable!("a unit is tightened last"),
        };
        self.graph.push(copy);
        if matches!(node, Node::Barrier(_) | Node::Call(..)) {
            self.graph.forget_memory();
        }
    }

    fn declare(&mut self, label: Label) {
        let params = self.analysis.params(self.from, label).into_iter();
        let zero = |(_, param): (usize, Val)| {
            self.graph.constant(Literal::from_bits(self.from.lanes[param].scalar, 0))
        };
        let zeros = Vec::from_iter(params.map(zero));
        self.labels.insert(label, (self.graph.declare(&zeros), None));
    }

    /// The variables that stand for a label's parameters.
    pub fn vars(&self, label: Label) -> Vec<Var> {
        (self.labels[label].0..).take(self.analysis.params(self.from, label).len()).collect()
    }

    pub fn take_params(&mut self, label: Label) {
        for (var, (_, param)) in
            (self.labels[label].0..).zip(self.analysis.params(self.from, label))
        {
            self.values.insert(param, self.graph.get(var));
        }
    }

    /// A loop's last node only leaves its arguments, for whatever repeats the body.
    fn jump(&mut self, jump: Jump) {
        let Edge { label, args } = &self.from.edges[jump];
        let (first, copy) = self.labels[*label];
        for (var, (at, _)) in (first..).zip(self.analysis.params(self.from, *label)) {
            let arg = self.val(args[at]);
            self.graph.set(var, arg);
        }
        copy.into_iter().for_each(|copy| self.graph.jump(copy));
    }

    pub fn trip(&mut self, label: Label, body: &'a [Node]) {
        self.take_params(label);
        self.nodes(body);
    }

    fn any_loop(&mut self, entry: Jump, body: &'a [Node]) {
        let label = self.from.edges[entry].label;
        self.declare(label);
        self.jump(entry);
        self.take_params(label);
        match (Counted::find(self.from, self.analysis, &mut self.sums, label, body), self.loops) {
            (Some(counted), Loops::SpellOut) if let Some(trips) = self.few_trips(&counted) => {
                self.room -= trips as usize * counted.size;
                // The last only finds that the loop is over.
                (0..=trips).for_each(|_| self.trip(label, body));
                debug_assert!(!self.graph.reachable);
            }
            (Some(counted), Loops::Tighten(unrolling)) => self.fast_loop(&counted, unrolling),
            _ => {}
        }
        self.repeat(&self.vars(label), |this| this.trip(label, body));
        self.omitted.clear();
    }

    fn few_trips(&mut self, counted: &Counted<'a>) -> Option<u32> {
        if !counted.prefix.is_empty() {
            return None;
        }
        let (is_entered, trips) = self.count(counted);
        let trips = self.graph.unit.bits(is_entered)? * self.graph.unit.bits(trips)?;
        let is_few = (1..=SPELLED_TRIPS).contains(&trips) && self.ends_after(counted, trips);
        (is_few && trips as usize * counted.size <= SPELLED_NODES.min(self.room)).then_some(trips)
    }
}
