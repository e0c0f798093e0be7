//! Orders the operations of each block so that their vectors fit the registers.
//!
//! While registers are free, operations go in the order in which they could first start, so that
//! independent chains overlap. When they run out, no new chain is begun while one can go on. The
//! schedule is made from the end of the block backwards.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Block, Form, Function, Inst, Op, Stability, Value, number};
use crate::target::InstructionSet;

/// How many of the operations that last became ready are weighed against each other.
const CHOICES: usize = 24;

pub(super) fn schedule(function: &mut Function) {
    let uses = function.use_counts();
    let mut positions = vec![usize::MAX; function.insts.len()];
    for block in function.order.clone() {
        let insts = &function.blocks[block].insts;
        if !insts.iter().any(|it| function[*it].ty.is_vector()) {
            continue;
        }
        insts.iter().enumerate().for_each(|(at, inst)| positions[number(*inst)] = at);
        let order = Scheduler::new(function, block, &uses, &positions).run();
        order.iter().for_each(|inst| positions[number(*inst)] = usize::MAX);
        function.blocks[block].insts = order;
    }
}

/// Roughly the cycles until a result is there.
fn latency(inst: &Inst) -> u32 {
    match inst.op {
        Op::Load(Form::Gathered, ..) => 24,
        Op::Divide | Op::Sqrt => 12,
        Op::Add | Op::Subtract if !inst.ty.is_float() => 1,
        Op::Add | Op::Subtract | Op::Multiply | Op::MultiplyAdd | Op::Round(_) | Op::Convert => 4,
        Op::Cast | Op::Require | Op::Prefetch(_) | Op::Store(..) => 0,
        _ => 1,
    }
}

struct Scheduler<'a> {
    function: &'a Function,
    insts: &'a [Value],
    uses: &'a [u32],
    /// The position of each of the block's values, by its number.
    positions: &'a [usize],
    /// For each position, those that must come before it, and how many must come after.
    before: Vec<Vec<usize>>,
    after: Vec<usize>,
    /// The block's values that hold a vector register at this point.
    live: FxHashSet<Value>,
    registers: usize,
    /// The cycle at which each could start.
    starts: Vec<u32>,
    ready: BTreeSet<(u32, usize)>,
    /// The ready ones in the order that they became so, among others that are done.
    recent: Vec<usize>,
    reversed: Vec<Value>,
}

impl<'a> Scheduler<'a> {
    fn new(function: &'a Function, block: Block, uses: &'a [u32], positions: &'a [usize]) -> Self {
        let insts = &function.blocks[block].insts;
        let mut before = Vec::with_capacity(insts.len());
        let mut after = vec![0; insts.len()];
        let mut starts = Vec::<u32>::with_capacity(insts.len());
        let (mut effect, mut guard, mut reads) = (None, None, Vec::new());
        for (at, inst) in insts.iter().map(|inst| &function[*inst]).enumerate() {
            let operands = inst.args.iter().map(|arg| positions[number(*arg)]);
            let mut needs = Vec::from_iter(operands.filter(|at| *at != usize::MAX));
            match inst.op {
                Op::Load(_, _, Stability::ReadOnly) => needs.extend(guard),
                Op::Load(_, _, Stability::Mutable) => {
                    needs.extend(effect);
                    reads.push(at);
                }
                Op::Require => {
                    needs.extend(effect.replace(at));
                    guard = Some(at);
                }
                op if op.writes() => needs.extend(reads.drain(..).chain(effect.replace(at))),
                _ => {}
            }
            needs.iter().for_each(|earlier| after[*earlier] += 1);
            let end = |earlier: &usize| starts[*earlier] + latency(&function[insts[*earlier]]);
            starts.push(needs.iter().map(end).max().unwrap_or(0));
            before.push(needs);
        }
        let recent = Vec::from_iter((0..insts.len()).filter(|at| after[*at] == 0));
        let mut scheduler = Scheduler {
            function,
            insts,
            uses,
            positions,
            before,
            after,
            live: FxHashSet::default(),
            // A few are left for the values of other blocks, and for temporaries.
            registers: if function.set == InstructionSet::Avx512 { 26 } else { 12 },
            ready: recent.iter().map(|at| (starts[*at], *at)).collect(),
            starts,
            recent,
            reversed: Vec::with_capacity(insts.len()),
        };
        let mut inner_uses = vec![0; insts.len()];
        for arg in insts.iter().flat_map(|inst| &function[*inst].args) {
            inner_uses.get_mut(positions[number(*arg)]).into_iter().for_each(|count| *count += 1);
        }
        let escapes = |(inst, inner): (&Value, u32)| (uses[number(*inst)] > inner).then_some(*inst);
        let escaping = insts.iter().zip(inner_uses).filter_map(escapes);
        scheduler.live = escaping.filter(|inst| scheduler.takes_register(*inst)).collect();
        scheduler
    }

    fn takes_register(&self, value: Value) -> bool {
        let ty = self.function[value].ty;
        let is_apart = ty.is_mask() && self.function.set == InstructionSet::Avx512;
        self.positions[number(value)] != usize::MAX && !ty.is_integer_scalar() && !is_apart
    }

    /// Whether a value is best made right before its first use, as it frees no register itself.
    fn is_leaf(&self, value: Value) -> bool {
        let inst = &self.function[value];
        match inst.op {
            Op::Load(Form::Gathered, ..) => false,
            Op::Cast | Op::Load(..) | Op::Splat | Op::WithQuad(_) => true,
            _ => inst.ty.is_integer_scalar() && self.uses[number(value)] == 1 && inst.op.is_pure(),
        }
    }

    /// How many more registers are in use before an operation than after it.
    fn growth(&self, at: usize) -> isize {
        let inst = self.insts[at];
        let args = &self.function[inst].args;
        let is_new = |(position, arg): &(usize, &Value)| {
            let is_folded =
                self.uses[number(**arg)] == 1 && matches!(self.function[**arg].op, Op::Load(..));
            let is_held = self.live.contains(arg) || args[..*position].contains(arg);
            self.takes_register(**arg) && !is_held && !is_folded
        };
        args.iter().enumerate().filter(is_new).count() as isize
            - isize::from(self.live.contains(&inst))
    }

    fn run(mut self) -> Vec<Value> {
        while let Some(&(_, last)) = self.ready.last() {
            let mut pick = last;
            if self.live.len() as isize + self.growth(last).max(0) > self.registers as isize {
                let latest = self.ready.iter().rev().take(CHOICES).map(|(_, at)| *at);
                pick = latest
                    .into_iter()
                    .find(|at| self.growth(*at) <= 0)
                    .unwrap_or_else(|| self.nearest());
            }
            self.take(pick);
        }
        self.reversed.reverse();
        self.reversed
    }

    /// Among the operations that last became ready, one that needs the fewest more registers.
    fn nearest(&mut self) -> usize {
        self.recent.retain(|at| self.ready.contains(&(self.starts[*at], *at)));
        let choices = self.recent.iter().rev().take(CHOICES).copied();
        choices.min_by_key(|at| self.growth(*at)).expect("an operation is ready")
    }

    fn take(&mut self, at: usize) {
        let mut pending = vec![at];
        while let Some(at) = pending.pop() {
            let inst = self.insts[at];
            self.ready.remove(&(self.starts[at], at));
            self.live.remove(&inst);
            self.reversed.push(inst);
            for arg in &self.function[inst].args {
                if self.takes_register(*arg) {
                    self.live.insert(*arg);
                }
            }
            for earlier in std::mem::take(&mut self.before[at]) {
                self.after[earlier] -= 1;
                if self.after[earlier] > 0 {
                    continue;
                }
                let value = self.insts[earlier];
                if self.is_leaf(value) && self.function[inst].args.contains(&value) {
                    pending.push(earlier);
                } else {
                    self.ready.insert((self.starts[earlier], earlier));
                    self.recent.push(earlier);
                }
            }
        }
    }
}
