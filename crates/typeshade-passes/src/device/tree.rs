//! Rule 8.22's reduction tree as compute entries.
//!
//! The tree pairs the halves of a block of 256, then the halves of those. So if a lane holds every
//! `L`-th leaf of a block, all levels above `L` pair values of one lane, and it folds them in
//! registers. The levels below go through workgroup memory, four at a time.

use std::sync::Arc;

use typeshade_ir::*;
use typeshade_runtime::Combine;

use super::entries::{Generator, past, workgroup_number};
use super::{BLOCK, Purpose};
use crate::compose::{Composer, Term, struct_type};

/// The most values that one lane folds between two barriers.
const FAN_IN: u32 = 16;
/// The position of the first identity in the launch struct.
const IDENTITIES: u32 = 4;

/// What the entry of the iterations and the entry of the later levels share.
struct Tree {
    lanes: u32,
    /// A struct with one value of each reduction.
    sums: Type,
    combine: Arc<Signature>,
    launch: Arc<Global>,
    partials: Arc<Global>,
    shared: Arc<Global>,
}

impl Generator<'_> {
    /// The entry of the iterations, that of the later levels, and the tile of the latter.
    pub(super) fn tree(
        &mut self,
        lanes: u32,
        unrolled: u32,
        combines: &[Combine],
    ) -> (Function, Function, u32) {
        let name = self.name.clone();
        let params = self.callee.params[1..].iter().enumerate();
        let fields: Vec<_> = params
            .map(|(at, param)| Field::new(format!("{}_{at}", param.name), param.ty.clone()))
            .collect();
        let sums = struct_type(format!("{name}_Sums"), fields.clone());
        let partials =
            Global::generated("_partials", Type::array(sums.clone(), None), GlobalKind::Storage);
        let combine = combine_function(&name, &sums, combines);
        let tree = Tree {
            lanes,
            combine: combine.signature.clone(),
            launch: self.launch(fields),
            partials: self.declare(partials, Purpose::Partials),
            shared: self.workgroup_array(format!("{name}_tree"), sums.clone(), lanes),
            sums,
        };
        self.module.insert(combine);
        let leaf = self.leaf_function(&tree);
        let signature = leaf.signature.clone();
        self.module.insert(leaf);

        let entry = self.start_entry(&name, [lanes, 1, 1]);
        tree.fold_blocks(&entry, unrolled, |number| entry.call(&signature, [number]));
        self.faults.report(&entry);
        let fold = self.start_entry(&format!("{name}_fold"), [lanes, 1, 1]);
        let input = fold.global(&tree.launch).part(1);
        tree.fold_blocks(&fold, FAN_IN, |number| fold.global(&tree.partials).at(input + number));
        (entry.finish(), fold.finish(), lanes * FAN_IN)
    }

    /// What one iteration contributes, starting from the identities.
    fn leaf_function(&self, tree: &Tree) -> Function {
        let code = Composer::new(format!("{}_leaf", self.name), tree.sums.clone());
        let number = code.param("iteration", Type::U32);
        let params = self.callee.params[1..].iter().zip(tree.identities(&code));
        let shares: Vec<_> =
            params.map(|(param, identity)| code.variable(&param.name, identity)).collect();
        self.announce(&code, number);
        code.call(&self.callee, [number].into_iter().chain(shares.iter().copied())).run();
        code.leave(Some(code.construct(tree.sums.clone(), shares)));
        code.finish()
    }
}

fn combine_function(name: &str, sums: &Type, combines: &[Combine]) -> Function {
    let code = Composer::new(format!("{name}_combine"), sums.clone());
    let (a, b) = (code.param("a", sums.clone()), code.param("b", sums.clone()));
    let combined = (0..).zip(combines).map(|(field, combine)| {
        let (a, b) = (a.part(field), b.part(field));
        match combine {
            Combine::Add => a + b,
            Combine::Multiply => a * b,
            Combine::And => a.binary(BinaryOp::And, b),
            Combine::Or => a.binary(BinaryOp::Or, b),
            Combine::Xor => a.binary(BinaryOp::Xor, b),
            Combine::Min => a.apply(Builtin::Min, [b]),
            Combine::Max => a.apply(Builtin::Max, [b]),
        }
    });
    code.leave(Some(code.construct(sums.clone(), combined)));
    code.finish()
}

impl Tree {
    /// They come from a uniform: `min` and `max` start from the variable, and a driver can neither
    /// drop the sign of a zero nor fuse an iteration's product with the tree's sums.
    fn identities<'c>(&self, code: &'c Composer) -> Vec<Term<'c>> {
        let fields = 0..self.sums.part_count().unwrap_or(0);
        fields.map(|field| code.global(&self.launch).part(IDENTITIES + field)).collect()
    }

    /// Pairs halves until one value is left.
    fn halve<'c>(&self, code: &'c Composer, mut values: Vec<Term<'c>>) -> Term<'c> {
        while values.len() > 1 {
            let upper = values.split_off(values.len() / 2);
            values = values
                .into_iter()
                .zip(upper)
                .map(|(a, b)| code.call(&self.combine, [a, b]))
                .collect();
        }
        values[0]
    }

    /// Writes an entry that stores the root of each block of leaves.
    fn fold_blocks<'c>(
        &self,
        code: &'c Composer,
        unrolled: u32,
        leaf: impl Fn(Term<'c>) -> Term<'c>,
    ) {
        let width = BLOCK / unrolled;
        let blocks = self.lanes / width;
        let slot = code.input("slot", BuiltinValue::LocalInvocationIndex);
        let count = code.bind("count", code.global(&self.launch).part(0).part(0));
        let group = workgroup_number(code);
        let block = code.bind("block", group * blocks + slot / width);
        let lane = code.bind("lane", slot % width);
        let first = code.bind("first", block * BLOCK + lane);
        let shared = |offset| code.global(&self.shared).at(past(slot, offset));

        let padded = |number: Term<'c>, place: Term<'c>| {
            let padding = code.construct(self.sums.clone(), self.identities(code));
            code.either(number.less(count), || place.set(leaf(number)), || place.set(padding));
        };
        let whole = || {
            let leaves =
                (0..unrolled).map(|step| code.bind("leaf", leaf(past(first, step * width))));
            shared(0).set(self.halve(code, leaves.collect()));
        };
        let partial = || {
            let leaves = code.zeroed("leaves", Type::array(self.sums.clone(), Some(unrolled)));
            code.repeat("step", (0, unrolled, 1), |step| {
                padded(code.bind("number", first + step * width), leaves.at(step))
            });
            shared(0).set(self.halve(code, (0..unrolled).map(|step| leaves.part(step)).collect()));
        };
        match unrolled {
            1 => padded(first, shared(0)),
            _ => code.either(count.at_least((group + 1) * (blocks * BLOCK)), whole, partial),
        }

        let mut left = width;
        while left > 1 {
            code.barrier();
            let fan_in = left.min(FAN_IN);
            left /= fan_in;
            let folded = self.halve(code, (0..fan_in).map(|step| shared(step * left)).collect());
            if left > 1 {
                code.when(lane.less(left), || shared(0).set(folded));
            } else {
                let root =
                    code.global(&self.partials).at(code.global(&self.launch).part(3) + block);
                code.when(lane.equals(0) & first.less(count), || root.set(folded));
            }
        }
    }
}
