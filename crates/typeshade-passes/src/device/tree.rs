//! Rule 8.22's reduction tree as compute entries.
//!
//! The tree pairs the halves of a block of 256, then the halves of those. So if a lane holds every
//! `L`-th leaf of a block, all levels above `L` pair values of one lane, and it folds them in
//! registers. The levels below go through workgroup memory, several at a time.

use std::sync::Arc;

use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use super::entries::{Generator, workgroup_number};
use super::request::{BLOCK, Purpose, Split, lanes_for, room_for};
use crate::compose::{Composer, Term, past, struct_type};
use crate::doubles::Doubles;

/// The most values that one lane folds between two barriers.
const FAN_IN: u32 = 32;
/// The most bytes of one value for which folds are written out.
const UNROLLED_FOLD_BYTES: u32 = 16;
/// The position of the first identity in the launch struct.
const IDENTITIES: u32 = 4;

impl Split {
    /// The lanes that share a block.
    fn width(self) -> u32 {
        BLOCK / self.unrolled
    }

    /// The blocks of a workgroup.
    fn blocks(self) -> u32 {
        self.lanes / self.width() * self.rounds
    }
}

/// What the entry of the iterations and the entry of the later levels share.
pub(super) struct Tree {
    /// A struct with one value of each reduction.
    sums: Type,
    combine: Arc<Signature>,
    pub launch: Arc<Global>,
    partials: Arc<Global>,
    doubles: Doubles,
}

impl Generator<'_> {
    /// Declares what the entries of a loop with reductions share.
    pub(super) fn tree(&mut self, combines: &[Combine]) -> Tree {
        let name = self.name.clone();
        let params = self.callee.params[1..=combines.len()].iter().enumerate();
        let fields: Vec<_> = params
            .map(|(at, param)| Field::new(format!("{}_{at}", param.name), param.ty.clone()))
            .collect();
        let sums = struct_type(format!("{name}_Sums"), fields.clone());
        let partials =
            Global::generated("_partials", Type::array(sums.clone(), None), GlobalKind::Storage);
        let combine = combine_function(&name, &sums, combines);
        let tree = Tree {
            combine: combine.signature.clone(),
            launch: self.launch(fields),
            partials: self.declare(partials, Purpose::Partials),
            sums,
            doubles: self.doubles,
        };
        self.module.insert(combine);
        tree
    }

    fn cells(&mut self, tree: &Tree, name: &str, split: Split) -> Arc<Global> {
        let length = split.blocks() * (split.width() + 1);
        self.workgroup_array(format!("{}_{name}", self.name), tree.sums.clone(), length)
    }

    /// The entry that runs the iterations, and stores the root of each block of them.
    pub(super) fn first_level(&mut self, tree: &Tree, split: Split) -> Function {
        let leaf = self.leaf_function(tree);
        let signature = leaf.signature.clone();
        self.module.insert(leaf);
        let shared = self.cells(tree, "tree", split);
        let entry = self.start_entry(&self.name, [split.lanes, 1, 1]);
        tree.fold_blocks(&entry, split, &shared, |number| entry.call(&signature, [number]));
        self.faults.report(&entry);
        entry.finish()
    }

    /// The entry that folds a level of partials, and how many of them a workgroup takes.
    pub(super) fn later_levels(
        &mut self,
        tree: &Tree,
        lanes: u32,
        unrolled: u32,
    ) -> (Function, u32) {
        let split = Split { lanes, unrolled: unrolled.max(BLOCK / lanes), rounds: 1 };
        let shared = self.cells(tree, "later_tree", split);
        let fold = self.start_entry(&format!("{}_fold", self.name), [lanes, 1, 1]);
        let input = fold.global(&tree.launch).part(1);
        tree.fold_blocks(&fold, split, &shared, |number| {
            fold.global(&tree.partials).at(input + number)
        });
        (fold.finish(), split.blocks() * BLOCK)
    }

    /// What one iteration contributes, starting from the identities.
    fn leaf_function(&self, tree: &Tree) -> Function {
        let code = Composer::new(format!("{}_leaf", self.name), tree.sums.clone());
        let number = code.param("iteration", Type::U32);
        let shares = tree.shares(&code);
        self.announce(&code, number);
        code.call(&self.callee, [number].into_iter().chain(shares.iter().copied())).run();
        code.leave(Some(code.construct(tree.sums.clone(), shares)));
        code.finish()
    }
}

fn combine_function(name: &str, sums: &Type, combines: &[Combine]) -> Function {
    let code = Composer::new(format!("{name}_combine"), sums.clone());
    let a = code.param("a", sums.clone());
    let b = code.param("b", sums.clone());
    let combined =
        (0..).zip(combines).map(|(field, combine)| a.part(field).combined(*combine, b.part(field)));
    code.leave(Some(code.construct(sums.clone(), combined)));
    code.finish()
}

impl Tree {
    pub fn widest(&self) -> u32 {
        lanes_for(room_for(std::iter::once(&self.sums)))
    }

    /// A variable for an iteration's share of each reduction.
    pub fn shares<'c>(&self, code: &'c Composer) -> Vec<Term<'c>> {
        self.identities(code).into_iter().map(|identity| code.variable("share", identity)).collect()
    }

    /// Stores the shares of one iteration as a partial.
    pub fn store_leaf<'c>(&self, code: &'c Composer, number: Term<'c>, shares: Vec<Term<'c>>) {
        code.global(&self.partials).at(number).set(code.construct(self.sums.clone(), shares));
    }

    /// They come from a uniform: `min` and `max` start from the variable, and a driver can neither
    /// drop the sign of a zero nor fuse an iteration's product with the tree's sums.
    fn identities<'c>(&self, code: &'c Composer) -> Vec<Term<'c>> {
        let fields = 0..self.sums.part_count().unwrap_or(0);
        fields.map(|field| code.global(&self.launch).part(IDENTITIES + field)).collect()
    }

    /// Whether a value is so large, or so dear to combine, that written-out folds would take a
    /// driver long to compile.
    fn is_bulky(&self) -> bool {
        self.sums.layout(Rules::Storage).size > UNROLLED_FOLD_BYTES
            || self.doubles == Doubles::Pairs && self.sums.contents().contains(Contents::F64)
    }

    /// Pairs the halves of `count` values until one is left. They lie `apart` from `first` on.
    fn fold<'c>(
        &self,
        code: &'c Composer,
        count: u32,
        (first, apart): (Term<'c>, u32),
        value: &dyn Fn(Term<'c>) -> Term<'c>,
    ) -> Term<'c> {
        let combine = |a, b| code.call(&self.combine, [a, b]);
        if self.is_bulky() && count > 2 {
            let values = code.zeroed("values", Type::array(self.sums.clone(), Some(count)));
            code.repeat("at", (0, count, 1), |at| {
                values.at(at).set(value(code.bind("position", first + at * apart)))
            });
            // Counting down from the last value visits each level's upper half before the next level.
            code.repeat("pair", (1, count, 1), |pair| {
                let upper = code.bind("upper", code.uint(count) - pair);
                let half = code
                    .uint(1)
                    .binary(BinaryOp::ShiftLeft, upper.apply(Builtin::FirstLeadingBit, []));
                let lower = values.at(code.bind("lower", upper - half));
                lower.set(combine(lower, values.at(upper)));
            });
            return values.part(0);
        }
        let mut values =
            Vec::from_iter((0..count).map(|at| code.bind("value", value(past(first, at * apart)))));
        while values.len() > 1 {
            let upper = values.split_off(values.len() / 2);
            values = values.into_iter().zip(upper).map(|(a, b)| combine(a, b)).collect();
        }
        code.bind("folded", values[0])
    }

    /// Writes an entry that stores the root of each block of leaves.
    fn fold_blocks<'c>(
        &self,
        code: &'c Composer,
        split: Split,
        shared: &Arc<Global>,
        leaf: impl Fn(Term<'c>) -> Term<'c>,
    ) {
        let width = split.width();
        let blocks = split.blocks();
        let Split { lanes, unrolled, rounds } = split;
        let slot = code.input("slot", BuiltinValue::LocalInvocationIndex);
        let count = code.bind("count", code.global(&self.launch).part(0).part(0));
        let first_block = code.bind("first_block", workgroup_number(code) * blocks);
        // One spare value after each block's keeps the lanes that fold them out of each other's banks.
        let cell = |block: Term<'c>, lane: Term<'c>| code.bind("cell", block * (width + 1) + lane);
        let shared = |at| code.global(shared).at(at);

        let block = code.bind("block", slot / width);
        let lane = code.bind("lane", slot % width);
        let own = cell(block, lane);
        let first = code.bind("first", (first_block + block) * BLOCK + lane);
        let cells_apart = lanes / width * (width + 1);
        let leaves_apart = lanes * unrolled;
        let fold_lane = |first, leaf: &dyn Fn(Term<'c>) -> Term<'c>| {
            self.fold(code, unrolled, (first, width), leaf)
        };
        let padded = |number: Term<'c>| {
            let value =
                code.variable("padded", code.construct(self.sums.clone(), self.identities(code)));
            code.when(number.less(count), || value.set(leaf(number)));
            value
        };
        let whole = || {
            let shares: Vec<_> = (0..rounds)
                .map(|round| fold_lane(past(first, round * leaves_apart), &leaf))
                .collect();
            (0..)
                .zip(shares)
                .for_each(|(round, share)| shared(past(own, round * cells_apart)).set(share));
        };
        let partial = || {
            code.repeat("round", (0, rounds, 1), |round| {
                shared(own + round * cells_apart)
                    .set(fold_lane(first + round * leaves_apart, &padded));
            });
        };
        match unrolled * rounds {
            1 => shared(own).set(padded(first)),
            _ if self.is_bulky() => partial(),
            _ => code.either(count.at_least((first_block + blocks) * BLOCK), whole, partial),
        }

        let mut left = width;
        while left > 1 {
            code.barrier();
            let fan_in = if left > FAN_IN { FAN_IN / 2 } else { left };
            left /= fan_in;
            code.when(slot.less(blocks * left), || {
                let block = first_block + slot / left;
                let own = cell(slot / left, slot % left);
                let folded = self.fold(code, fan_in, (own, left), &shared);
                if left > 1 {
                    return shared(own).set(folded);
                }
                let root =
                    code.global(&self.partials).at(code.global(&self.launch).part(3) + block);
                code.when((block * BLOCK).less(count), || root.set(folded));
            });
        }
    }
}
