//! Keeps Cranelift from computing one long chain of values again in each of many arms.
//!
//! Cranelift places a pure operation where it is first needed. If only the arms of early exits need
//! a running value, none can use what another computed, and the code grows with the square of their
//! number. A store makes the value needed before the branch.

use cranelift_codegen::ir::InstBuilder;

use super::emitter::{Emitter, PLAIN};
use crate::ssa::{Node, Val};

/// How many arms may each get a copy of an operation. Ordinary code has fewer, and gets no store.
const MOST_COPIES: u8 = 3;

/// The bytes of the widest machine value.
const VECTOR_BYTES: i32 = 16;

impl Emitter<'_, '_> {
    /// Notes a value that has just been defined.
    pub(super) fn inherit_copies(&mut self, val: Val) {
        let operands = self.unit.lanes[val].def.operands().iter();
        let inherited = operands.filter_map(|operand| self.copies.get(*operand)).max();
        self.copies.insert(val, inherited.copied().unwrap_or(0));
    }

    /// Counts an arm against the earlier values that it uses, and anchors those with too many.
    pub(super) fn anchor_operands(&mut self, arm: &[Node]) {
        let unit = self.unit;
        let mut used = Vec::new();
        for node in arm.iter().filter(|node| self.analysis.is_needed(node)) {
            node.for_each_operand(|val| used.push(val));
            match node {
                Node::Pure(val) => used.extend(unit.lanes[*val].def.operands()),
                Node::Jump(jump) => {
                    let edge = &unit.edges[*jump];
                    let params = self.analysis.params(unit, edge.label);
                    used.extend(params.into_iter().map(|(position, _)| edge.args[position]));
                }
                _ => {}
            }
        }
        used.sort_unstable();
        used.dedup();
        for val in used {
            let Some(copies) = self.copies.get_mut(val) else { continue };
            *copies += 1;
            if *copies > MOST_COPIES {
                self.copies.remove(val);
                self.anchor(val);
            }
        }
    }

    fn anchor(&mut self, val: Val) {
        // A value that lives across a barrier is stored already.
        let Some(held) = self.values.get(val).cloned() else { return };
        let scratch = self.scratch(VECTOR_BYTES as u32 * held.len() as u32);
        for (offset, value) in (0..).step_by(VECTOR_BYTES as usize).zip(held) {
            self.builder.ins().store(PLAIN, value, scratch, offset);
        }
    }
}
