//! What is known around the statement of a kernel function that is being judged.

use rustc_hash::FxHashMap;
use typeshade_diagnostics::Finding;
use typeshade_ir::*;

use super::extract::Extractor;
use super::inline::Inliner;
use super::liveness::{Locals, exposed};
use super::proof::is_settled;
use super::survey::{Survey, Variable};
use crate::compose::Composer;

pub(super) struct Arranger<'a> {
    pub module: &'a Module,
    pub code: &'a Composer,
    pub inliner: Inliner<'a>,
    pub pushes: bool,
    /// The constants so far whose initialisers would still give the same value.
    pub above: FxHashMap<LocalId, ExprId>,
    /// For each block being arranged, its remaining statements from the last to the next.
    pub ahead: Vec<Block>,
    /// For each loop being arranged, the locals that its next trip may read.
    pub read_again: Vec<Locals>,
    /// Whether the statements are the compiler's own.
    pub is_generated: bool,
    pub findings: Vec<Finding>,
}

impl Arranger<'_> {
    /// The locals whose values may be read after the statement being arranged.
    pub fn live_locals(&self) -> Locals {
        let later = self.code.edit(|function| {
            let blocks = self.ahead.iter().map(|block| exposed(function, block.iter().rev()));
            blocks.flatten().collect::<Vec<_>>()
        });
        self.read_again.iter().flatten().copied().chain(later).collect()
    }

    /// Notes a constant that an index may name.
    pub fn note_constant(&mut self, stmt: &Stmt) {
        if let StmtKind::Let(local, Some(value)) = stmt.kind
            && self.code.edit(|function| is_settled(function, local, value, self.pushes))
        {
            self.above.insert(local, value);
        }
    }

    /// A copy of statements, with locals of its own.
    pub fn copy(&self, block: &[Stmt]) -> Block {
        // The copier cannot read the function that it writes, and a clone of it all would be quadratic.
        let source = Composer::new("copy", Type::Void);
        let mut outside = FxHashMap::default();
        let block = self.code.edit(|function| {
            let mut extractor = Extractor::copying(function, &source);
            for access in Survey::of_block(function, block).accesses {
                let Variable::Local(local) = access.variable else { continue };
                extractor.places.entry(access.variable).or_insert_with(|| {
                    let own = source.edit(|source| source.locals.alloc(function[local].clone()));
                    outside.insert(own, local);
                    source.local(own)
                });
            }
            source.block(|| extractor.statements(block))
        });
        let source = source.finish_keeping_all();
        let mut extractor = Extractor::copying(&source, self.code);
        extractor.places.extend(
            outside.into_iter().map(|(own, local)| (Variable::Local(own), self.code.local(local))),
        );
        self.code.block(|| extractor.statements(&block))
    }
}
